#!/bin/bash
# Damage anywhere in a library's folder gives the right answer, or a message that it is damaged.
# shellcheck source=tests/trials/common.sh
. "$(dirname "$0")/common.sh"

build_specimen closed --partitions 2 --distribute range:year
touch small-0.jsonl # so that a reload reads it, and has to remember what was deleted
trials=100
! is_sanitized || trials=30
"$BUILD_DIR/tests/trials/damage" closed small-0.jsonl "${PRESSMARK_TRIALS:-$trials}"
