#!/bin/bash
# Mistakes, crashes and damage lose nothing, and give no wrong answer.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"

rows 1 3000 >first.jsonl
mkdir -p books/tmp books/db
echo precious >books/tmp/1.part
for command in 'load books first.jsonl' 'delete books r1' 'search books row' 'check books' 'load first.jsonl books'; do
    read -ra words <<<"$command"
    exits 1 "${words[@]}"
    said 'not a Pressmark library'
done
same "$(find books | sort | paste -sd ' ')" 'books books/db books/tmp books/tmp/1.part'
exits 1 load lib missing.jsonl
exits 2 load lib first.jsonl --language klingon
exits 1 delete lib r1
[[ ! -e lib ]] || fail 'a failed command made a library'

mkdir lib
loads 0 added=3000 first.jsonl

# A second writer is told who has the library, and readers carry on.
mkfifo feed
"$PRESSMARK" load lib - <feed &
writer=$!
exec 3>feed
rows 3001 100000 >&3
exits 1 delete lib r1
said "process $writer on"
same "$(pressmark search lib ledger --count)" 3000
kill -KILL "$writer"
exec 3>&-
wait "$writer" || true

rows 3001 100000 >second.jsonl
for delay in 0.02 0.05 0.08 0.12 0.2; do
    timeout -s KILL "$delay" "$PRESSMARK" load lib second.jsonl --memory 16M 2>/dev/null || true
    exits 0 check lib
    [[ $(pressmark search lib ledger --count) =~ ^(3000|100000)$ ]] || fail 'a source is half in'
done
exits 0 load lib second.jsonl
same "$(pressmark search lib ledger --count)" 100000
same "$(find lib/tmp -type f)" ''

# A write that fails leaves the last commit.
rows 100001 200000 >third.jsonl
(ulimit -f 200 && exits 1 load lib third.jsonl)
said 'File too large'
exits 0 check lib
same "$(pressmark search lib ledger --count)" 100000

rm -r lib
loads 0 added=3000 first.jsonl --partitions 1
mv lib sound
answer() { pressmark search "$1" '"long ledger" w3' -n 0 --format jsonl; }
answer sound >expected
while read -r size name; do
    for tenth in 1 3 5 7 9; do
        rm -rf lib
        cp -r sound lib
        printf 'damage' | dd of="lib/db/$name" bs=1 seek=$((size * tenth / 10)) conv=notrunc status=none
        exits 1 check lib
        said damaged
        if answer lib >actual 2>err; then cmp actual expected; else said damaged; fi
    done
done < <(find sound/db -name '*.sst' -size +10k -printf '%s %f\n')
rm "lib/db/$(find sound/db -name '*.sst' -size +10k -printf '%f\n' -quit)"
exits 1 search lib ledger
said damaged

# A library that has been set back is not taken for a sound one.
rm -r lib
cp -r sound lib
exits 0 delete lib r1
rm -r lib/db
cp -r sound/db lib
exits 1 search lib ledger
said damaged

echo 'Pressmark library, format 99' >sound/pressmark.library
exits 1 load sound first.jsonl
said 'format 99'
