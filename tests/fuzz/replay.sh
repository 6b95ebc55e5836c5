#!/bin/bash
# Every fuzzer's seeds, among which are the inputs that once found a fault.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/../command/common.sh"

python3 -B "$SOURCE_DIR/tests/fuzz/seeds.py" "$PRESSMARK"
ulimit -t 60 # some of them were endless loops
for folder in seeds/*; do
    PRESSMARK_FUZZ_TARGET=${folder#*/} "$BUILD_DIR/tests/fuzz/replay" "$folder"/* 2>err || fail "$(tail -n 40 err)"
done
