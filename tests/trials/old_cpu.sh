#!/bin/bash
# The first x86-64 CPUs, which lack AVX2 and SSE4, give the same answers and the same scores.
# shellcheck source=tests/trials/common.sh
. "$(dirname "$0")/common.sh"

[[ $(uname -m) == x86_64 && ${CFLAGS-} != *-march* ]] || skip 'this build is not for every x86-64'
! is_sanitized || skip 'a sanitizer cannot run under emulation'
command -v qemu-x86_64 >/dev/null || skip 'it needs the package qemu-user'

build_specimen lib --partitions 2
answers lib >expected 2>&1
around=(qemu-x86_64 -cpu qemu64)
works_alike --partitions 2
around=()
answers_alike built
