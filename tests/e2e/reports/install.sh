#!/usr/bin/env bash
# An installed copy, moved elsewhere, does the main job and serves CMake, man and the shells.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
cmake --install "$BUILD" --prefix staged --component sizeprof >/dev/null
mv staged "the prefix"
prefix="$PWD/the prefix"
PATH="$prefix/bin:/usr/bin:/bin"
[ ! -e "$prefix/bin/infer" ] || fail "libinfer is not a separate component"
sizeprof-compare-builds --help >/dev/null
toy lib.so
breakdown lib.so op,symbol,kind
expect_equal "$(row ship Conv conv_weights constants)" 8000

cat >CMakeLists.txt <<'C'
cmake_minimum_required(VERSION 3.16)
project(toy C)
enable_testing()
find_package(sizeprof 1 REQUIRED)
add_library(toy SHARED toy.c)
sizeprof_add_budget(TARGET toy BUDGET budget.json BASELINE lib.so)
C
cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build build >/dev/null
echo '{"budgets": [{"op": "Conv", "max_growth": 0}]}' >budget.json
ctest --test-dir build --no-tests=error >/dev/null
echo '{"budgets": [{"op": "Conv", "max": 100}]}' >budget.json
expect_status 8 ctest --test-dir build --output-on-failure
expect_text stdout "op=Conv is"

# shellcheck source=/dev/null
. "$prefix/share/bash-completion/completions/sizeprof"
completes() { # EXPECTED WORD...
    COMP_WORDS=(sizeprof "${@:2}") COMP_CWORD=$(($# - 1))
    _sizeprof || true
    expect_equal "${COMPREPLY[*]}" "$1" "completion of '${*:2}'"
}
compopt() { :; }
completes diff di
completes --baseline check --bas
completes "op,type op,template" lib.so --by op,t
completes module= diff --filter mod
completes "json junit" check --format = j

need man zsh
zsh -n "$prefix/share/zsh/site-functions/_sizeprof"
MANWIDTH=200 man --warnings -l "$prefix/share/man/man1/sizeprof.1" >page 2>warnings
expect_equal "$(cat warnings)" "" "warnings of man"
expect_text page "sizeprof check FILE... --budget BUDGET.json"
expect_text page "--debug-file PATH"
