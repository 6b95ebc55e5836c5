# shellcheck shell=bash
# Sourced by every trial.
# shellcheck source=tests/command/common.sh
. "$SOURCE_DIR/tests/command/common.sh"

export PRESSMARK_SEED=${PRESSMARK_SEED:-1}
echo "PRESSMARK_SEED=$PRESSMARK_SEED"

skip() {
    echo "Skipped: $*"
    exit 77
}

is_sanitized() { [[ ${CFLAGS-} == *-fsanitize* ]]; }

# build_specimen LIB OPTION...: a library of several segments, with classes, XML, edits and
# deletions. The options are those of its creation.
build_specimen() {
    local lib=$1
    shift
    [[ -e large.jsonl ]] || python3 "$SOURCE_DIR/tests/trials/specimen.py"
    exits 0 load "$lib" large.jsonl "$@"
    exits 0 class import "$lib" classes.csv
    exits 0 load "$lib" small-0.jsonl play.xml
    exits 0 delete "$lib" r7 r5001 r4000
    exits 0 load "$lib" small-1.jsonl
    exits 0 edit "$lib" r12 'title=white whale' shelf=B12
    exits 0 load "$lib" small-2.jsonl
    exits 0 class add "$lib" QL --parent Q --name Zoology
    exits 0 delete "$lib" r5002
}

program=$PRESSMARK
around=() # what the program is run through
pressmark() { "${around[@]}" "$program" "$@"; }

# answers LIB: one of each kind, without the times of loading.
answers() {
    pressmark search "$1" 'dances river wasps "the bees"~2 libary~ wa*' -n 50 --format trec
    pressmark search "$1" 'whale AND garden -paper' -n 50 --format trec
    pressmark search "$1" 'class:P year:1850..1990' --sort -title --facet author --format trec
    pressmark xml "$1" speaker:whale the --element
    pressmark locate "$1" 'white whale' --all
    pressmark words "$1"
    pressmark export "$1" 2>/dev/null | sed 's/"loaded_at":"[^"]*"//'
    pressmark check "$1" | sed 's/ records.*//'
}

# answers_alike LIB
answers_alike() {
    answers "$1" >actual 2>&1 || true # a failure shows as a difference
    diff expected actual | head -n 60 || fail "other answers through: ${around[*]}"
}

# works_alike OPTION...: so does a library that is built there, and its backup.
works_alike() {
    rm -rf built copy
    build_specimen built "$@"
    exits 0 backup built copy
    answers_alike copy
}
