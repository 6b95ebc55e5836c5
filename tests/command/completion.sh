#!/bin/bash
# Bash completes commands, options and their values.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=src/completion/pressmark
. "$SOURCE_DIR/src/completion/pressmark"

compopt() { COMPREPLY=('(files)'); }

# offers WORD...: what is offered for the last word, in a shell with the usual settings.
offers() (
    set +euo pipefail
    COMP_WORDS=("$PRESSMARK" "$@")
    COMP_CWORD=$#
    _pressmark
    echo "${COMPREPLY[*]}"
)

echo '{"id": "a", "title": "Bees", "year": 1998, "year; echo": 1}' >bees.jsonl
loads 0 added=1 bees.jsonl

same "$(offers lo)" 'load locate'
same "$(offers cl)" class
same "$(offers class '')" 'add list move remove import'
same "$(offers class list lib --d)" --depth
same "$(offers search lib --f)" '--facet --facet-limit --format'
same "$(offers check lib -)" --help
same "$(offers crawl --max-p)" --max-pages
same "$(offers nosuch --j)" ''

same "$(offers search lib --format '')" 'text ids jsonl csv trec'
same "$(offers search lib --format = j)" jsonl
same "$(offers export lib --format =)" 'jsonl csv dc bibtex ris'
same "$(offers xml lib --format '')" 'text jsonl'
same "$(offers xml lib --algorithm '')" 'idlist b-slca'
same "$(offers extract --method '')" 'auto line-block line-block-plain all'
same "$(offers extract --format '')" 'text jsonl'
same "$(offers load new --format marc)" 'marc marcxml'
same "$(offers load new --language fr)" french
same "$(offers rebalance lib --distribute r)" 'round-robin range'
same "$(offers search lib --facet y)" year
same "$(offers search lib --sort -t)" -title
same "$(offers search missing --facet '')" ''
same "$(offers search lib -n '')" ''

same "$(offers load '')" '(files)'
same "$(offers load lib --replace b)" '(files)'
same "$(offers search lib --queries '')" '(files)'
[[ ! -e new && ! -e missing ]] || fail 'completion made a library'
