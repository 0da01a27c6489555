#!/usr/bin/env bash
# Each decoder finds the edges that the linker's own relocations tell of.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/edges.sh
. "$TESTS/platforms/edges.sh"
fixture=$TESTS/platforms/references.cc
check_decoder x86_64-linux-gnu -std=c++17 100 "$fixture"
check_decoder i686-linux-gnu -std=c++17 100 "$fixture"
check_decoder aarch64-linux-gnu -std=c++17 100 "$fixture"
check_decoder arm-linux-gnueabihf "-std=c++17 -mthumb" 100 "$fixture"
check_decoder arm-linux-gnueabihf "-std=c++17 -marm" 100 "$fixture"
