#!/bin/bash
# The power goes before each call on a library's files, and takes all, some or none of what was not synced.
# shellcheck source=tests/faults/inputs.sh
. "$(dirname "$0")/inputs.sh"

sweep_by_length power power-partly crash
