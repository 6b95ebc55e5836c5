#!/bin/bash
# More threads than CPUs, in any roles, give the answers of one. Under ThreadSanitizer this is what
# takes loads, merges and searches through their teams.
# shellcheck source=tests/trials/common.sh
. "$(dirname "$0")/common.sh"

build_specimen lib --partitions 4 --threads 1
answers lib >expected 2>&1

works_alike --partitions 4 --collectors 2 --processors 3 --memory 16M
exits 0 rebalance built --distribute range:year --threads 4
exits 0 optimize built
answers_alike built

# Enough work in one search for it to call in its team.
rows 1 60000 >rows.jsonl
exits 0 load rows rows.jsonl --partitions 4 --threads 4
for threads in 1 4; do
    for query in 'w1* w2* "long ledger" row' 'w1234~ OR "of the long"'; do
        pressmark search rows "$query" --threads "$threads" --format trec
        pressmark search rows "$query" --threads "$threads" --format trec --sort -id --facet id
    done >"found-$threads" 2>&1
    pressmark export rows --threads "$threads" >>"found-$threads"
done
cmp found-1 found-4
