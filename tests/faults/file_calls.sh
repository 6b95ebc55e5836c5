#!/bin/bash
# Each call on a library's files fails in turn, for a bad device or for lack of space.
# shellcheck source=tests/faults/inputs.sh
. "$(dirname "$0")/inputs.sh"

sweep space-for-good create
sweep device pack
sweep_by_length device device-for-good space space-for-good
