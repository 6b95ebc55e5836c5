#!/bin/bash
# A real file system fills up, after each number of pages in turn. It is a tmpfs that no other process sees.
if [[ ${1-} != --unshared ]]; then
    if ! unshare --map-root-user --mount mount -t tmpfs none "${TMPDIR:-/tmp}"; then
        echo 'Skipped: a tmpfs may not be mounted here.'
        exit 77
    fi
    exec unshare --map-root-user --mount bash "$0" --unshared
fi
# shellcheck source=tests/faults/inputs.sh
. "$(dirname "$0")/inputs.sh"

mkdir small
mount -t tmpfs -o size=32m none small
trap 'cd / && umount "$work/small" && rm -rf "$work"' EXIT
cd small || exit
sweep_by_length full-disk
