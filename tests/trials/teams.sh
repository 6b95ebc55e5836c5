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
{ echo '<ledger>' && sed 's|.*"text":"\(.*\)"}|<row><line>\1</line></row>|' rows.jsonl && echo '</ledger>'; } >rows.xml
exits 0 load rows rows.jsonl rows.xml --partitions 4 --threads 4

# heavy_answers THREADS
heavy_answers() {
    local query
    for query in 'w1* w2* "long ledger" row' 'w1234~ OR "of the long"'; do
        pressmark search rows "$query" --threads "$1" --format trec
        pressmark search rows "$query" --threads "$1" --format trec --sort -id --facet id
    done
    pressmark xml rows line:ledger '"the long"' w3 --elca --algorithm b-slca --threads "$1"
    pressmark export rows --threads "$1"
}

heavy_answers 1 >expected 2>&1
heavy_answers 4 >actual 2>&1 || true
diff expected actual | head -n 60
