#!/bin/bash
# Where sources and shares may lie, changing the number of ranks, and what is said when it is wrong.
# shellcheck source=tests/cluster/common.sh
. "$(dirname "$0")/common.sh"

exported() { "$1" export "$2" 2>/dev/null | jq -c 'del(.loaded_at)' | cksum; }

# A large file is read by all ranks in turn, and its lines keep their numbers.
{ rows 1 30000 && echo '{broken' && rows 30001 60000 && echo '{"id":"r7"}'; } >big.jsonl
ranks=3
loads 3 'added=60000 rejected=2' big.jsonl
said 'line 30001:' && said "line 60002: the id 'r7' belongs to another record, from $work/big.jsonl, line 7"
alone load one big.jsonl 2>/dev/null || true
(($(pressmark info lib --json | jq '.partitions | length') < $(nproc) + 3)) || fail 'the ranks did not divide the CPUs'
expected=$(exported alone one)
same "$(exported pressmark lib)" "$expected"

# A wrong number of ranks, and a share that is missing, foreign or stale, give no answer.
ranks=2 exits 1 search lib row
said 'the library has 3 ranks, and not 2; use mpirun -np 3 pressmark-mpi'
! alone search lib row 2>err && said 'the library has 3 ranks, and not 1'
! alone load lib/rank-1 big.jsonl 2>err && said "only rank 1's share of a library"
exits 0 backup lib copy
exits 0 delete lib r1
mv lib/rank-2 aside
exits 1 load lib big.jsonl
said "rank 2's share of the library, rank-2, is not on its host"
cp -a copy/rank-2 lib
exits 1 delete lib r2
said "rank 2's share is at commit 1, which does not go with rank 0's commit 2"
exits 0 delete copy r2
rm -r lib/rank-2 && cp -a copy/rank-2 lib
exits 1 delete lib r3
said "rank 2's share is at commit 2, which does not go"
rm -r lib/rank-2 && cp -a lib/rank-1 lib/rank-2
exits 1 search lib row
said 'is the share of another library or rank'
rm -r lib/rank-2 && mv aside lib/rank-2
mkdir orphans && cp -a lib/rank-? orphans
exits 1 load orphans big.jsonl
said "rank 0's share of the library is not on its host"
printf 'x' | dd of="$(find copy/rank-1 -name '*.sst' -size +100k | head -n 1)" bs=1 seek=50000 conv=notrunc 2>/dev/null
exits 1 check copy
said 'rank 1: copy/rank-1: the library is damaged'

# One host becomes four, then two, then one again.
alone delete one r1 2>/dev/null
expected=$(exported alone one)
ranks=4 exits 0 rebalance one --distribute range:id
ranks=4 exits 0 rebalance one --ranks 2
same "$(echo one/rank-*)" one/rank-1
ranks=2
same "$(exported pressmark one)" "$expected"
exits 0 rebalance one --ranks 1
same "$(exported alone one)" "$expected"
alone check one >/dev/null
same "$(alone load one big.jsonl --json 2>/dev/null | jq -c '[.added, .deleted]')" '[0,1]'

# Ranks in folders of their own: what they have in common is loaded once, and the rest each.
apart() { "${launch[@]}" -np 1 -wdir "$work/a" "$PRESSMARK-mpi" "$@" : -np 1 -wdir "$work/b" "$PRESSMARK-mpi" "$@"; }
rm -r lib && mkdir -p a/in b/in
echo 'alike' | tee a/in/copy.txt >b/in/copy.txt
echo 'first' >a/in/clash.txt && echo 'other' >b/in/clash.txt
echo 'wandering' >b/in/own.txt && echo 'lonely' >a/only.txt
apart load "$work/lib" in only.txt 2>/dev/null
finds 'id:*' "$work/a/in/clash.txt $work/a/in/copy.txt $work/a/only.txt $work/b/in/clash.txt $work/b/in/own.txt"
exits 0 edit lib "$work/b/in/own.txt" shelf=B12
mv b/in/own.txt a/in/moved.txt && rm b/in/clash.txt
same "$(apart load "$work/lib" in --prune --json 2>/dev/null | jq -c '[.added, .moved, .removed]')" '[0,1,1]'
finds shelf:B12 "$work/a/in/moved.txt"
echo 'spreading' >b/in/late.txt && apart load "$work/lib" in 2>/dev/null && cp b/in/late.txt a/in
same "$(apart load "$work/lib" in --json 2>/dev/null | jq -c '[.added, .moved]')" '[0,1]'
finds spreading "$work/a/in/late.txt"
apart load own in 2>/dev/null && mv a/own swapped && mv b/own a && mv swapped b/own
! apart load own in 2>err && said 'list the hosts in their former order'
mkdir elsewhere && alone load linked a/in 2>/dev/null && ln -s ../elsewhere linked/rank-1
exits 0 rebalance linked
[[ -L linked/rank-1 && -d elsewhere/db ]] || fail 'the share is not where its link leads'
exits 1 load lib nowhere
said 'nowhere: cannot open'

# A record that another rank has is not taken for a deleted twin that has moved.
rm -r lib && mkdir twins && for name in a b c d e; do echo 'the same words' >"twins/$name.txt"; done
exits 0 load lib twins --distribute round-robin --partitions 2
exits 0 delete lib "$work/twins/a.txt"
rm twins/a.txt && touch twins/*
loads 0 unchanged=4 twins --prune

# The parts of a large document stay together, also when it has been a small one.
rm -r lib one
book() { echo '<book>' && seq "$1" | awk '{ print "<p>leaf w" $1 " of a book that is long enough</p>" }' && echo '</book>'; }
for leaves in 10 420000 10; do
    book "$leaves" >book.xml
    ranks=3 exits 0 load lib book.xml --distribute round-robin
    alone load one book.xml 2>/dev/null
    # mpirun relays the two streams in any order, so each is compared apart.
    same "$(ranks=3 pressmark xml lib w1 "w$leaves" 2>err)" "$(alone xml one w1 "w$leaves" 2>err.one)"
    same "$(cat err)" "$(cat err.one)"
done
same "$(ranks=3 pressmark info lib --json | jq .records)" 1

# A prompt follows the commits of others.
rm -r lib && rows 1 5 >few.jsonl && exits 0 load lib few.jsonl
coproc PROMPT { PRESSMARK_MPI_COSTS=1 pressmark search lib --count 2>costs; }
count() { echo row >&"${PROMPT[1]}" && read -r found <&"${PROMPT[0]}" && same "$found" "$1"; }
count 5
exits 0 delete lib r1 r2 r3
count 2
echo quit >&"${PROMPT[1]}" && wait
grep -q '^rank 1: [0-9]* bytes sent' costs || fail "no costs in: $(cat costs)"

if (($(nproc) > 1 && $(nproc) == $(nproc --all))); then
    mpirun --quiet --bind-to hwthread -np 1 "$PRESSMARK-mpi" --version >/dev/null 2>err
    said 'which starves their threads; start them with mpirun --bind-to none'
fi
