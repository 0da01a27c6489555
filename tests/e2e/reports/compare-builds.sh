#!/usr/bin/env bash
# compare-builds shows a CMake target's shipped bytes in each build type.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
mkdir "my project"
toy unused.so
cp toy.c "my project"
cat >"my project/CMakeLists.txt" <<'C'
cmake_minimum_required(VERSION 3.16)
project(toy C)
set(CMAKE_C_FLAGS_RELEASE -DEXTRA)
set(CMAKE_C_FLAGS_MINSIZEREL -DRELU=${RELU})
add_library(toy SHARED toy.c)
C
"$ROOT/scripts/compare-builds" -B kept "my project" toy -- -DRELU=1000 >out
grep -qE '^ *Release +MinSizeRel +CHANGE +OP$' out || fail "$(cat out)"
grep -qE '^ *1[12]\.[0-9] KiB +7\.[89][0-9] KiB +-3[0-9.]+% +Conv$' out || fail "$(cat out)"
expect_text out float32
readelf -S kept/Release/libtoy.so >sections
expect_text sections .debug_info
expect_status 2 "$ROOT/scripts/compare-builds" -B kept "my project" tyo
expect_text stderr "no target 'tyo'"
expect_refusal CMakeLists.txt "$ROOT/scripts/compare-builds" . toy
