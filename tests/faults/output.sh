#!/bin/bash
# Output that cannot be written is never a success, and never lands in a file.
# shellcheck source=tests/command/common.sh
. "$SOURCE_DIR/tests/command/common.sh"

rows 1 3000 >rows.jsonl
echo '<play><line>the hive</line></play>' >play.xml
echo '<p>A page' >page.html
printf 'q1\tledger\n' >queries
exits 0 load lib rows.jsonl play.xml
exits 0 class add lib sci

# Descriptor 4 is a pipe that has no reader.
mkfifo pipe
exec 3<>pipe
exec 4>pipe 3<&-

while read -ra words; do
    pressmark "${words[@]}" <queries >out 2>err || fail "${words[*]}: $(cat err)"
    [[ -s out ]] || fail "${words[*]} prints nothing"
    ! pressmark "${words[@]}" <queries >/dev/full 2>err || fail "${words[*]} wrote to a full device"
    said 'No space left on device'
    ! pressmark "${words[@]}" <queries >&- 2>err || fail "${words[*]} wrote to a closed descriptor"
    said 'Bad file descriptor'
    ! pressmark "${words[@]}" <queries >&4 2>err || fail "${words[*]} wrote to a closed pipe"
    ! (trap '' PIPE && pressmark "${words[@]}" <queries >&4 2>err) || fail "${words[*]} ignored a closed pipe"
    said 'Broken pipe'
done <<'EOF'
export lib
export lib id:r1 --format csv
search lib ledger
search lib ledger -n 0 --format jsonl
search lib ledger --count
search lib
search lib --queries queries
locate lib ledger
words lib
xml lib hive
get lib r1
class list lib
info lib
extract page.html
load lib rows.jsonl --json
load lib rows.jsonl --dry-run
--help
EOF

# A file that opens in the place of a closed stream would take in the command's messages.
seq 3000 | sed 's/^/{broken /' >broken.jsonl
pressmark load lib broken.jsonl --json <&- >&- 2>&- && fail 'a report was written to nowhere'
! grep -rq 'line 1' lib || fail 'a message was written into the library'
exits 0 check lib
mkdir empty
pressmark pack quiet.seq empty page.html 2>&-
exits 0 unpack quiet.seq restored

# An archive is a file of its own, which appears whole or not at all.
ln -s /dev/full full.seq
! pressmark pack full.seq rows.jsonl --force 2>err || fail 'it packed into a device'
said 'not a regular file'
(ulimit -f 4 && exits 1 pack rows.seq rows.jsonl)
said 'File too large'
same "$(echo rows.seq*)" 'rows.seq*'
