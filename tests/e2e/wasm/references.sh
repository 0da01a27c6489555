#!/usr/bin/env bash
# Calls, slots and addresses keep their targets alive, in each way of linking; a mere number does not.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

check() { # FILE
    expect_dead "$1" unused
    expect_retained "$1" by_call by_call helper
    expect_between "$(jq .retained_ship_bytes why.json)" 3000 3200 "what by_call retains in $1"
    expect_retained "$1" by_table by_table row0 row1 row2 row3
    expect_retained "$1" by_constant by_constant callback
}

build_wasm "$TESTS/wasm/pointers.c" plain.wasm "" --no-gc-sections
check plain.wasm
expect_json why.json .confidence.references estimated

build_wasm "$TESTS/wasm/pointers.c" wide.wasm --target=wasm64 --no-gc-sections -mwasm64
check wide.wasm

# Passive segments, which the start function copies to their places.
build_wasm "$TESTS/wasm/pointers.c" threads.wasm "-matomics -mbulk-memory" --no-gc-sections --shared-memory \
    --import-memory --max-memory=1048576
expect_retained threads.wasm by_table by_table row0 row1 row2 row3
expect_retained threads.wasm by_call by_call helper
expect_between "$(jq .retained_ship_bytes why.json)" 3000 3200 "what by_call retains with threads"

build_wasm "$TESTS/wasm/pointers.c" side.wasm "--target=wasm32-emscripten -fPIC -fvisibility=hidden" \
    --no-gc-sections --experimental-pic -shared
check side.wasm
expect_json why.json .confidence.references exact
