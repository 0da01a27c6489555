#!/usr/bin/env bash
# An archive passes floats in registers if any member does, wherever that lies among the others.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang llvm-ar
echo 'float twice(float x) { return 2 * x; }' | clang --target=armv7a-linux-gnueabihf -c -x c - -o hard.o
echo 'bx lr' | clang --target=armv7a-linux-gnueabihf -c -x assembler - -o plain.o
for i in {1..40}; do cp plain.o "plain$i.o"; done
llvm-ar rcs first.a hard.o plain*.o
llvm-ar rcs last.a plain*.o hard.o
for archive in first.a last.a; do
    sizeprof save $archive -o report.jsonl
    expect_text report.jsonl '"float_abi":"hard"'
done
