#!/bin/bash
# Readers see whole commits, and can always open, whatever the writers are doing.
# shellcheck source=tests/trials/common.sh
. "$(dirname "$0")/common.sh"

"$BUILD_DIR/tests/trials/readers" "${PRESSMARK_TRIALS:-60}"
