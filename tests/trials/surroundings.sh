#!/bin/bash
# A library gives the same answers wherever it is. What cannot be set up here is skipped, and named.
# shellcheck source=tests/trials/common.sh
. "$(dirname "$0")/common.sh"

# refuses_changes CAUSE
refuses_changes() {
    exits 1 delete lib r1
    said "$1"
}

build_specimen lib --partitions 24
answers lib >expected 2>&1

echo 'Few file descriptors'
(($(find lib/db -name '*.sst' | wc -l) > 128)) || fail 'too few files to tell'
around=(prlimit --nofile=16:1024)
answers_alike lib
around=(prlimit --nofile=64)
exits 1 check lib
said 'Too many open files'
works_alike --partitions 2
exits 0 optimize built
exits 0 rebalance built --partitions 3
answers_alike built
# With too few, the cause is named, and is not taken for damage. A sanitizer needs some of its own.
for limit in $(is_sanitized || seq 4 24); do
    around=(prlimit "--nofile=$limit")
    for command in 'check built' "edit built r1 shelf=$limit"; do
        read -ra words <<<"$command"
        pressmark "${words[@]}" >out 2>err || said 'Too many open files'
        ! grep damaged err || fail 'a lack of descriptors is taken for damage'
    done
done
around=()
exits 0 check built

echo 'One permitted CPU'
around=(taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')")
answers_alike lib
works_alike
works_alike --collectors 2 --processors 3 --partitions 4

echo 'A read-only disk'
around=(unshare --map-root-user --mount sh -c 'mount --bind -o ro lib lib && exec "$@"' sh)
if "${around[@]}" true 2>/dev/null; then
    answers_alike lib
    refuses_changes 'Read-only file system'
else
    echo 'Skipped: mounting is not allowed here'
fi

echo 'Owned by another user'
around=(setpriv --reuid 65534 --regid 65534 --clear-groups)
if "${around[@]}" true 2>/dev/null; then
    install -m 755 "$PRESSMARK" pressmark
    chmod -R a+rX "$work"
    program=$work/pressmark
    answers_alike lib
    refuses_changes 'Permission denied'
    program=$PRESSMARK
else
    echo 'Skipped: only root can become another user; trying a library that may not be written'
    around=()
    chmod -R a-w lib
    trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
    answers_alike lib
fi
