#!/bin/bash
# Commands are killed at random moments, and the library is compared with a model.
# shellcheck source=tests/command/common.sh
. "$SOURCE_DIR/tests/command/common.sh"

# A writer that dies between a commit and its note leaves open readers behind, until the next opens.
rows 1 10 >first.jsonl
loads 0 added=10 first.jsonl
cp lib/pressmark.library marker
coproc reader { pressmark search lib --count; }
counted() {
    echo ledger >&"${reader[1]}"
    read -r -t 60 count <&"${reader[0]}"
    same "$count" "$1"
}
counted 10
exits 0 delete lib r1
cat marker >lib/pressmark.library
exits 1 class remove lib unknown
counted 9
echo quit >&"${reader[1]}"
wait
rm -r lib

python3 -B "$SOURCE_DIR/tests/faults/kills.py" "${PRESSMARK_TRIALS:-20}"
