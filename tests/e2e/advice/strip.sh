#!/usr/bin/env bash
# Stripping saves what was advised: of a library, and of an archive's debug info.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

repeat 200 'static int a_function_with_a_long_name_@(int x) { return x + @; } int api_@(int x) { return a_function_with_a_long_name_@(x); }' >lib.c
gcc -g -fPIC -ffunction-sections -c lib.c
gcc -shared lib.o -o full.so
advise full.so
with_advice strip gcc -shared lib.o -o stripped.so
expect_saving strip full.so stripped.so

# In a small library the headers of the sections that go are a fifth of the saving.
echo 'int api(int x) { return x + 1; }' >small.c
for flags in -g0 -g '-g -fuse-ld=gold' '-Wl,--emit-relocs'; do
    read -ra words <<<"$flags"
    gcc "${words[@]}" -fPIC -shared small.c -o small.so
    advise small.so
    run_advice strip small.so smaller.so
    expect_saving_within 0 strip small.so smaller.so
done

ar rc full.a lib.o
advise full.a
strip --strip-debug full.a -o stripped.a
expect_saving strip full.a stripped.a

need clang llvm-strip
linker=$(compgen -c ld64.lld | sort | head -1)
[ -n "$linker" ] || skip "ld64.lld is not installed"
clang --target=arm64-apple-macos11 -c lib.c
"$linker" -dylib -arch arm64 -platform_version macos 11 11 lib.o -o full.dylib
advise full.dylib
llvm-strip -x full.dylib -o stripped.dylib
expect_saving strip full.dylib stripped.dylib
