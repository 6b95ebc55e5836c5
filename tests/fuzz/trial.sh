#!/bin/bash
# Runs fuzzers one after another: trial.sh BUILD-FOLDER CORPUS-FOLDER SECONDS [TARGET...]
# A finding is left in CORPUS-FOLDER/findings, beside the target's log.
set -euo pipefail

build=$(realpath "$1") seconds=$3 here=$(dirname "$(realpath "$0")")
mkdir -p "$2/findings"
cd "$2"
shift 3
python3 -B "$here/seeds.py" "$build/pressmark"
(($#)) || mapfile -t targets < <(ls seeds)

export UBSAN_OPTIONS=print_stacktrace=1
TIMEFORMAT='%U %S'
status=0
for target in "$@" "${targets[@]}"; do
    mkdir -p "corpus/$target"
    log=findings/$target.log verdict=clean
    { time PRESSMARK_FUZZ_TARGET=$target "$build/fuzz/tests/fuzz/fuzzer" -seed="${PRESSMARK_SEED:-0}" \
        -max_total_time="$seconds" -max_len=4096 -entropic=0 -timeout=30 -rss_limit_mb=3072 -print_final_stats=1 \
        -artifact_prefix="findings/$target-" "corpus/$target" "seeds/$target"; } >"$log" 2>&1 ||
        verdict=FAILED status=1
    [[ $verdict == clean ]] || grep -Ev '^(#[0-9]|INFO|stat::|0x)|NEW_FUNC' "$log" | sed 60q
    awk -v row="$target: $verdict" '/^stat::number_of_executed_units/ { runs = $2 } { cpu = $1 + $2 }
        END { printf "%s, %d runs in %.0f s of CPU\n", row, runs, cpu }' "$log"
done
exit $status
