#!/bin/bash
# usage: check_threads.sh FOLDER [long]
# Builds in FOLDER under ThreadSanitizer, and runs the tests of threads there; or all that can run.
#
# GCC's OpenMP hides its barriers from the sanitizer. LLVM's declares them, through Archer.
set -euo pipefail
source_dir=$(realpath "$(dirname "$0")/../..")
"$source_dir/bootstrap" packages clang-14 libomp-14-dev libclang-rt-14-dev

mkdir -p "$1"
cd "$1"
flags='-O1 -g -fsanitize=thread'
# The sanitizer needs an address space that is laid out as it expects.
fixed() { setarch --addr-no-randomize "$@"; }
[[ -e Makefile ]] ||
    fixed "$source_dir/configure" --quiet CC=clang-14 CXX=clang++-14 CFLAGS="$flags" CXXFLAGS="$flags"
jobs=$(nproc)
make -s -j "$jobs" pressmark tests/unit/run tests/trials/readers >/dev/null

# The sanitizer cannot see the atomics of RocksDB or OpenMP, so what those libraries do themselves is
# left out. Every access by our own code is watched.
export TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1'
OMP_TOOL_LIBRARIES=$(clang-14 -print-resource-dir)/../../libarcher.so
export OMP_TOOL_LIBRARIES PRESSMARK=$PWD/pressmark BUILD_DIR=$PWD SOURCE_DIR=$source_dir

if [[ ${2-} == long ]]; then
    export PRESSMARK_TRIALS=500
    fixed tests/unit/run | tail -n 5
else
    fixed tests/unit/run team api | grep '^ *tests '
fi
fixed bash "$source_dir/tests/trials/teams.sh"
fixed bash "$source_dir/tests/trials/readers.sh"
echo 'ThreadSanitizer found nothing.'
