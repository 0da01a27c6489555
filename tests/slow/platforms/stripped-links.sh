#!/usr/bin/env bash
# Stripped copies of real links lose nothing that is live: all of libstdc++ and much of
# libinfer. CLANG names another Clang, whose lld lies beside it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/edges.sh
. "$TESTS/platforms/edges.sh"
clang=${CLANG:-clang}
need "$clang" ld.lld llvm-objcopy
[ -d "$BUILD/runtime/generated" ] || skip "libinfer is not built"
keep=-Wl,--emit-relocs,--discard-none,--gc-sections
runtime=$ROOT/runtime
infer=(-w -fPIC -ffunction-sections -fdata-sections -shared -nostdlib "$keep" -D_XOPEN_SOURCE=700
    -fvisibility=hidden "-I$runtime" "-I$runtime/include" "-I$BUILD/runtime/generated"
    "$runtime"/{core,protobuf,error_text}/*.c -o library.so)

echo '__attribute__((visibility("hidden"))) void *__dso_handle;' >handle.c
# Calls between the two parts need thunks.
echo 'SECTIONS { .text.far 0x10000000 : { *(.text.rt_[a-m]*) } } INSERT AFTER .bss' >far.ld

for triple in {x86_64,i686,aarch64,riscv64}-linux-gnu arm-linux-gnueabihf; do
    need "$triple-g++"
    "$triple-gcc" -fPIC -shared -nostdlib "$keep" -o library.so handle.c \
        -Wl,--whole-archive "$("$triple-g++" -print-file-name=libstdc++.a)" -Wl,--no-whole-archive -lc -lgcc
    expect_sound_when_stripped library.so "$triple libstdc++" 5000

    "$triple-gcc" -Os -flto "${infer[@]}"
    expect_sound_when_stripped library.so "$triple libinfer, GCC -Os -flto" 25

    options=("--target=${triple/#arm-/thumbv7-}" -fuse-ld=lld)
    [[ $triple != riscv* ]] || options+=(-mno-relax) # lld relaxes only since version 15.
    "$clang" "${options[@]}" -Oz -flto "${infer[@]}"
    expect_sound_when_stripped library.so "$triple libinfer, Clang -Oz -flto" 25
    "$clang" "${options[@]}" -O2 -Wl,-T,far.ld "${infer[@]}"
    expect_sound_when_stripped library.so "$triple libinfer, Clang -O2, thunks" 25
done
