#!/bin/bash
# Archives, compressed files and SequenceFiles; and a load that is stopped.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"

samples zip
loads 3 'added=2 rejected=1' good.zip
said 'good.zip!in/rows.csv: line 3: it has more cells'
same "$(jq -c '[.files_read, .files_skipped]' out)" '[2,2]'
holds "$work/good.zip!é.txt" '{"title": "é", "text": "accented"}'
loads 3 'added=2 rejected=1' damaged.zip
said 'damaged.zip!second.txt: it is damaged'
head -c -30 good.zip >cut.zip
loads 3 rejected=1 cut.zip

mkdir pile
rows 1 40000 | sed '30000s/}//' >pile/rows.jsonl
echo 'A note' | gzip >pile/note.txt.gz
cp damaged.zip pile
tar -cf pile.tar -C pile .
compress() { python3 -c "import sys, $1; sys.stdout.buffer.write($1.compress(sys.stdin.buffer.read()))"; }
gzip -k pile.tar
compress bz2 <pile.tar >pile.tbz2
compress lzma <pile.tar >unnamed
zstd -q pile.tar
for file in pile.tar pile.tar.gz pile.tbz2 unnamed pile.tar.zst; do
    rm -r lib
    loads 3 'added=40002 rejected=2' "$file" --distribute range:id
    said "$file!rows.jsonl: line 30000: malformed JSON"
    finds third "$work/$file!damaged.zip!third.txt"
    holds "$work/$file!note.txt.gz" '{"title": "note", "text": "A note\n"}'
done

# Damage that shows only at the end costs the whole file, which is then reported once.
rm -r lib
for file in pile.tar pile.tar.gz pile.tbz2 unnamed pile.tar.zst; do
    head -c $(($(stat -c %s $file) * 9 / 10)) $file >"cut-$file"
    exits 3 load lib "cut-$file" --json
    same "$(jq -c '[.added, (.problems[] | select(.reason | test("cut short")) | .source | select(test("zip") | not))]' out)" "[0,\"$work/cut-$file\"]"
done
rows 1 40000 | gzip >rows.jsonl.gz
{ head -c -8 rows.jsonl.gz && printf '\0\0\0\0' && tail -c 4 rows.jsonl.gz; } >miscopied.jsonl.gz
loads 3 rejected=1 miscopied.jsonl.gz
loads 0 added=40001 - < <(cat rows.jsonl.gz && rows 40001 40001 | gzip)
loads 0 added=1 - --format csv < <(printf 'id\nc1\n' | gzip)
exits 0 check lib

echo id,title >unpacked.csv.gz
loads 3 rejected=1 unpacked.csv.gz

rm -r lib
exits 0 pack pile.seq pile
loads 3 'added=40002 rejected=2' pile.seq
said 'rows.jsonl: line 30000: malformed JSON'
finds title:note "$work/pile.seq!pile/note.txt.gz"
mv pile.seq moved.seq
loads 3 'rejected=2 moved=40002' moved.seq
head -c -100 moved.seq >cut.seq
exits 3 load other cut.seq
said 'cut.seq: byte offset '

# A file that shrinks while it is mapped costs only itself. Here the converter of its first member
# does that, when the one thread is sure to have read no further.
rm -r lib
mkdir tools
printf '#!/bin/sh\ntruncate -s 1500000 "%s"\n' "$work/shrinking.tar" >tools/pdftotext
chmod +x tools/pdftotext
echo '%PDF-' >first.pdf
tar -cf shrinking.tar first.pdf pile/rows.jsonl
PATH=$work/tools:$PATH loads 3 'added=1 rejected=1' shrinking.tar pile/note.txt.gz --threads 1
said 'shrinking.tar: it shrank'

# Ctrl-C keeps the files that have been read, and nothing of the one in hand. The writer of the pipe
# cannot finish before the load has taken most of what it writes.
rm -r lib
mkfifo pipe
rows 1 3 >before.jsonl
rows 4 5 >after.jsonl
env --default-signal=INT "$PRESSMARK" load lib before.jsonl pipe after.jsonl 2>err &
{ rows 10 60000 && kill -INT $!; } >pipe
status=0
wait $! || status=$?
same $status 130
said 'the same command loads the rest'
finds ledger 'r1 r2 r3'
loads 0 'added=2 unchanged=3' before.jsonl after.jsonl
exits 0 check lib

# Each member of an archive is judged as a file is: a corrected row goes, and a missing table stays.
rm -rf lib box && mkdir box
for name in a b c d; do echo "text $name" >box/$name.txt; done
printf 'title\nA\nB\nC\n' | tee box/gone.csv >box/fixed.csv
echo lock >"box/~\$letter.docx"
loads 0 added=10 box --id-prefix loose
rm box/~*
tar -cf box.tar box
loads 0 added=10 box.tar
rm box/gone.csv && sed -i s/C/D/ box/fixed.csv
tar -cf box.tar box
loads 0 'added=1 unchanged=6 absent=3 removed=1' box.tar
