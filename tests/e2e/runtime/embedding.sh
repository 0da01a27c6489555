#!/usr/bin/env bash
# The library exports only its API, has no writable state, and neither prints nor aborts.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
[ -z "${SANITIZERS:-}" ] || skip "sanitizers add state and calls"
shopt -s extglob
library=$BUILD/lib/libinfer.so

expect_equal "$(nm -D --defined-only --format=just-symbols "$library" | sort)" \
    "$(grep -o 'infer_[a-z_]*(' "$ROOT/runtime/include/infer.h" | tr -d '(' | sort)" exports
expect_equal "$(nm -D --undefined-only "$library" | grep -E 'printf|puts|putc|write|abort|exit|assert')" "" imports
expect_equal "$(size -A "$BUILD"/runtime/libinfer_!(commands).a |
    awk '$1 ~ /^\.t?(data|bss)/ && $1 !~ /rel\.ro/ && $2 > 0')" "" "writable data"
expect_equal "$(readelf -d "$library" | grep NEEDED | grep -Ev 'lib[cm]\.so')" "" libraries
