#!/usr/bin/env bash
# The decoders on a large library: all of libstdc++, linked again with its relocations kept.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/edges.sh
. "$TESTS/platforms/edges.sh"
echo '__attribute__((visibility("hidden"))) void *__dso_handle;' >handle.c
for triple in x86_64-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf; do
    need "$triple-g++" llvm-objcopy
    "$triple-gcc" -fPIC -shared -nostdlib -Wl,--emit-relocs,--discard-none -o library.so handle.c \
        -Wl,--whole-archive "$("$triple-g++" -print-file-name=libstdc++.a)" -Wl,--no-whole-archive -lc -lgcc
    # On 32-bit Arm a relocation against a section keeps no addend, so the edges to static variables
    # cannot be confirmed. They count as false.
    DISASSEMBLER=$triple-objdump count_edges library.so --regex --strip-unneeded-symbol '\.L.*'
    expect_edges "$triple" 10000
done
