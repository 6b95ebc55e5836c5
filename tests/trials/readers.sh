#!/bin/bash
# Readers see whole commits, and can always open, whatever the writers are doing.
# shellcheck source=tests/trials/common.sh
. "$(dirname "$0")/common.sh"

"$BUILD_DIR/tests/trials/readers" "${PRESSMARK_TRIALS:-60}"

# A reader does not overtake a writer that waits for another reader, or enough of them would starve it.
exec 3<lib/pressmark.library
flock --shared 3
pressmark delete lib 0-0 3<&- &
writer=$!
for _ in {1..600}; do
    flock --shared --nonblock lib/db true || break
    sleep 0.05
done
pressmark search lib id:0-0 --count >count 3<&- &
reader=$!
sleep 0.3
[[ ! -s count ]] || fail 'a reader has overtaken the writer'
exec 3<&-
wait "$writer"
wait "$reader"
