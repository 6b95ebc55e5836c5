#!/bin/bash
# 1, 2 and 4 ranks against the answers of a single process.
# shellcheck source=tests/cluster/common.sh
. "$(dirname "$0")/common.sh"

seed=${PRESSMARK_SEED:-1}

# compare RANKS DISTRIBUTION STEPS
compare() {
    mkdir "$1-$2"
    (cd "$1-$2" && python3 "$SOURCE_DIR/tests/cluster/compare.py" "$@" "$seed" "${launch[@]}")
    seed=$((seed + 1))
}

compare 1 hash:id 1
compare 2 range:year 13
compare 4 hash:id 13
[[ ${PRESSMARK_LONG:-} ]] || exit 0
for how in round-robin hash:{id,year} hybrid-range:year class {cmd,bm,fx,ecc,hilbert,berd}:year,pages; do
    compare 3 "$how" 30
done
