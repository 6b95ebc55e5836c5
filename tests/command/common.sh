# shellcheck shell=bash
# Sourced by every test of the command, which then runs in an empty folder of its own.
set -euo pipefail
! declare -F exits >/dev/null || return 0 # several helpers may each source it

: "${PRESSMARK:?names the program to test}"
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"

pressmark() { "$PRESSMARK" "$@"; }

fail() {
    echo "FAIL at line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# same ACTUAL EXPECTED
same() { [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"; }

# exits STATUS ARGUMENT...: runs the program, leaving its output in the files out and err.
exits() {
    local expected=$1 status=0
    shift
    pressmark "$@" >"$work/out" 2>"$work/err" || status=$?
    ((status == expected)) || fail "status $status, expected $expected: $* ($(cat "$work/err"))"
}

# said TEXT: the last run wrote this to standard error.
said() { grep -qF -- "$1" "$work/err" || fail "'$1' is not in: $(cat "$work/err")"; }

# loads STATUS COUNTS ARGUMENT...: a load into lib reports these counts, and 0 for the others.
loads() {
    local status=$1 expected=$2
    shift 2
    exits "$status" load lib --json "$@"
    same "$(jq -r '{added, replaced, unchanged, duplicate, rejected, deleted, absent, moved, removed}
        | [to_entries[] | select(.value > 0) | "\(.key)=\(.value)"] | join(" ")' "$work/out")" "$expected"
}

# finds QUERY IDS: a search of lib gives these ids, which are listed in byte order.
finds() {
    exits 0 search lib -n 0 --format ids -- "$1"
    same "$1: $(LC_ALL=C sort "$work/out" | paste -sd ' ')" "$1: $2"
}

# field ID NAME
field() { pressmark get lib "$1" | jq -r --arg name "$2" '.[$name]'; }

# rows FIRST LAST: records with some text each.
rows() {
    seq "$1" "$2" | awk '{ printf "{\"id\":\"r%d\",\"text\":\"row %d of the long ledger, w%d w%d\"}\n", $1, $1, $1 % 7, $1 * 31 }'
}

# samples KIND: writes the files that samples.py makes under that name.
samples() { python3 "$SOURCE_DIR/tests/command/samples.py" "$1"; }

# holds ID JSON: the record has just these fields, beside those that the loader adds.
holds() { same "$(pressmark get lib "$1" | jq -cS 'del(.id, .source_file, .loaded_at)')" "$(jq -cS . <<<"$2")"; }
