#!/usr/bin/env bash
# A project that cross-compiles pulls sizeprof in by FetchContent, and guards its own library.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need git aarch64-linux-gnu-gcc ninja
[ -z "${SANITIZERS:-}" ] || skip "this builds its own sizeprof, without sanitizers"
mkdir origin
cp -r "$ROOT"/{CMakeLists.txt,LICENSE,analyzer,cli,cmake,docs,frameworks,packaging,reducer,reports,runtime,scripts,support} origin
git -C origin init -q -b main
git -C origin add -A
git -C origin -c user.name=test -c user.email=test@example.invalid commit -qm sizeprof

toy unused.so
printf '%s\n' 'set(CMAKE_SYSTEM_NAME Linux)' 'set(CMAKE_SYSTEM_PROCESSOR aarch64)' \
    'set(ENV{PKG_CONFIG_LIBDIR} /nonexistent)' 'set(CMAKE_CROSSCOMPILING_EMULATOR false)' >arm.cmake
cat >CMakeLists.txt <<C
cmake_minimum_required(VERSION 3.21)
project(toy C)
enable_testing()
include(FetchContent)
FetchContent_Declare(sizeprof GIT_REPOSITORY "file://$PWD/origin" GIT_TAG main)
FetchContent_MakeAvailable(sizeprof)
add_library(toy SHARED toy.c)
sizeprof_add_budget(TARGET toy BUDGET budget.json)
C
export CC=aarch64-linux-gnu-gcc CMAKE_TOOLCHAIN_FILE=$PWD/arm.cmake
# Without optimization, the host's build takes a third of the time.
cmake -S . -B build -G Ninja -DSIZEPROF_HOST_CMAKE_ARGS=-DCMAKE_C_FLAGS_RELEASE=-O0 >log
cmake --build build >log || fail "$(tail -20 log)"
readelf -h build/libtoy.so >header
expect_text header AArch64
echo '{"budgets": [{"op": "Conv", "max": "9 KiB"}]}' >budget.json
ctest --test-dir build --no-tests=error >log
expect_text log "0 tests failed out of 1"
echo '{"budgets": [{"op": "Conv", "max": "7 KiB"}]}' >budget.json
expect_status 8 ctest --test-dir build --output-on-failure
expect_text stdout conv_weights
