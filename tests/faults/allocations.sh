#!/bin/bash
# Each allocation of the engine fails in turn.
# shellcheck source=tests/faults/inputs.sh
. "$(dirname "$0")/inputs.sh"

sweep -n 1 memory
sweep memory survey classes export-csv unpack
sweep -l 100 memory create
sweep_by_length memory memory-in-threads memory-for-good
