#!/usr/bin/env bash
# Bitcode that is embedded beside the code is not blamed on -flto, and an archive's savings on disk are not
# passed off as an app's.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need clang llvm-ar llvm-objcopy
repeat 600 'int step_@(int x) { return x * @; }' >steps.c
archive() { # NAME FLAG...
    clang "${@:2}" -O1 -c steps.c
    llvm-ar rc "$1" steps.o
}
archive embedded.a --target=arm64-apple-ios13 -fembed-bitcode
archive plain.a --target=arm64-apple-ios13
advise embedded.a
[[ $(advised compiler-ir how) == *-fembed-bitcode* ]] || fail "the flag is not named"
expect_no_text advice.json -flto
expect_no_text advice.json -fuse-ld
expect_saving compiler-ir embedded.a plain.a

sizeprof embedded.a | tr '\n' ' ' >overview
expect_text overview "on disk only"
expect_no_text overview "To save"

archive elf.a --target=aarch64-linux-android -fembed-bitcode
advise elf.a
run_advice compiler-ir elf.a removed.a
expect_saving compiler-ir elf.a removed.a
