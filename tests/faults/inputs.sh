# shellcheck shell=bash
# Sourced by the sweeps. Fills an empty folder with their inputs, and the library that they start from.
# shellcheck source=tests/command/common.sh
. "$SOURCE_DIR/tests/command/common.sh"

make_inputs() {
    mkdir inputs base
    (cd inputs && python3 -B "$SOURCE_DIR/tests/faults/inputs.py")
    pressmark pack inputs/containers/files.seq inputs/texts/deep
    pressmark load base/lib inputs/changed inputs/play.xml --partitions 2 --distribute range:year
    pressmark class import base/lib inputs/tree.csv
    pressmark delete base/lib b9
    pressmark load base/lib inputs/thinned
    # These leave so many small segments that the next change merges them.
    for shelf in 1 2 3 4 5; do pressmark edit base/lib "b$shelf" "shelf=B$shelf"; done
    mv inputs/later/books.jsonl inputs/changed
    mv inputs/changed/old-name.jsonl inputs/changed/new-name.jsonl
    rm inputs/thinned/gone.jsonl
}

# sweep ARGUMENT...: see sweep.c. After a failure the others still run, and the script's status tells.
sweep() {
    [[ -d base ]] || make_inputs >out 2>err || fail "$(cat err)"
    TMPDIR=$PWD OMP_WAIT_POLICY=passive "$BUILD_DIR/tests/faults/sweep" "$@" || has_failed=1
}

# sweep_by_length FAULT...: a long trial tries every point of every scenario, and a short one a few.
sweep_by_length() {
    local fault
    for fault; do
        if [[ ${PRESSMARK_LONG-} ]]; then sweep "$fault"; else sweep -n 5 "$fault" create reopen backup pack; fi
    done
    [[ ! ${has_failed-} ]]
}
