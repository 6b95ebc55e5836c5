#!/bin/bash
# Input past each limit of doc/limits.md is refused with the reason, within a cap on memory and on
# processor time. The tests of the crawler and the server try theirs.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"

# A sanitizer is slow, and reserves terabytes.
pressmark() (
    if [[ ${CFLAGS:-} == *sanitize* ]]; then ulimit -t 120; else ulimit -t 15 -d $((1 << 20)); fi
    exec "$PRESSMARK" "$@"
)
excesses() { python3 -B "$SOURCE_DIR/tests/command/excesses.py" "$1"; }

# refuses FILE REASON: a load rejects it, and keeps nothing of it.
refuses() {
    exits 3 load lib --threads 2 --json "$1"
    said "$2"
    same "$1: $(jq .added out)" "$1: 0"
}

# repeat TEXT COUNT
repeat() { awk -v text="$1" -v count="$2" 'BEGIN { while (count--) printf "%s", text }'; }

# sparse FILE SIZE START: a file that starts as text, and takes no room.
sparse() { { printf %s "$3" && repeat x 70000; } >"$1" && truncate -s "$2" "$1"; }

rows 1 3 >rows.jsonl
loads 0 added=3 rows.jsonl --partitions 2

sparse huge.txt 1025M ''
refuses huge.txt 'larger than the limit of 1 GiB for one record'
sparse huge.jsonl 1025M '{"a":"'
refuses huge.jsonl 'the limit of 1 GiB'
sparse huge.html 257M '<html>'
refuses huge.html 'larger than the limit of 256 MiB'
exits 3 pack huge.seq huge.txt rows.jsonl
said 'larger than the limit of 1 GiB for a packed file'
repeat '<p>a' 2000001 >crowded.html
refuses crowded.html 'the limit of 4,000,000 lines and elements'

excesses counts
for file in values.jsonl values.ris names.jsonl; do
    refuses $file 'past a limit: 1 GiB, a million values, or 32 MiB of field names'
done
refuses fields.jsonl 'more fields than the limit of 65536'
refuses elements.xml 'past a limit: 1 GiB, or a million elements'
refuses nested.json 'the limit of 64 levels'
refuses nested.xml 'the limit of 4096 levels'
refuses comment.xml 'the limit of 128 MiB'
refuses id.jsonl 'the limit of 8192 bytes'
refuses name.jsonl 'the limit of 4096 bytes'
refuses name.csv 'the header is past a limit'
refuses columns.csv 'the header is past a limit'
refuses value.bib 'the limit of 64 KiB'
refuses changes.bib 'the limit of 256 times'
refuses head.warc 'longer than 1048576 bytes'
refuses codings.warc 'more than 4 codings'
refuses path.epub 'the limit of 4096 bytes'
refuses damaged.zip 'more damaged members than the limit of 100'

exits 3 edit lib --from fields.jsonl
said 'more fields than the limit of 16384'
exits 1 class import lib deep.csv
said 'the limit of 64 levels'
exits 1 class import lib code.csv
said 'at most 255 bytes'
exits 1 class import lib caption.csv
said 'the limit of 4096 bytes'

echo deep >nest
for _ in $(seq 17); do gzip nest && mv nest.gz nest; done
refuses nest 'more archives than the limit of 16'
truncate -s 400M zeros
tar -c zeros | zstd -q >bomb.tar.zst
excesses bombs
for file in bomb.tar.zst bomb.warc bomb.seq parts.zip strings.bib crossref.bib; do
    refuses $file 'it expands past the limit of 256 MiB and 500 times its size'
done
refuses bomb.xml 'entities expand past the limit'

# asks COMMAND REASON QUERY
asks() {
    exits 1 "$1" lib -- "$3"
    said "$2"
}
asks search 'the limit of 65536 bytes' "$(repeat x 65537)"
asks search 'the limit of 4096 words' "$(repeat 'a ' 4097)"
asks search 'the limit of 64 levels' "$(repeat '(' 60000)"
asks search 'the limit of 256 p' "$(repeat 'a* ' 257)"
asks search 'the limit of 196 bytes' "$(repeat a 197)*"
asks search 'the limit of 62 characters' "$(repeat a 63)~"
mapfile -t facets < <(seq -f '--facet=f%g' 65)
exits 2 search lib row "${facets[@]}"
said 64
echo '<a>b</a>' >small.xml
loads 0 added=1 small.xml
asks xml 'the limit of 64 words and phrases' "$(seq -s ' ' 65)"
exits 2 load other rows.jsonl --partitions 257
said 256
exits 2 load other rows.jsonl --threads 1025
said 1024

loads 0 added=1 - < <(echo "{\"a\":[$(repeat 1, 16384)1]}")
exits 1 export lib --format csv
said 'the limit of 16384 columns'
exits 0 check lib

# These are within the limits, and must take no more than linear time, whatever becomes of them.
mkdir repeats
(cd repeats && excesses repeats)
for file in repeats/*; do
    status=0
    pressmark load "lib-${file#*/}" --threads 2 --partitions 1 "$file" >out 2>err || status=$?
    ((status == 0 || status == 3)) || fail "status $status for $file"
done
