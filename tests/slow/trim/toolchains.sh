#!/usr/bin/env bash
# Trimming is safe for each CPU, linker, kind of file and encoding of relocations.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/trim/lib.sh
. "$TESTS/trim/lib.sh"
need llvm-readelf clang++ ld.lld qemu-arm qemu-aarch64 arm-linux-gnueabihf-g++ aarch64-linux-gnu-g++

check_library() { # LINK_FLAG...
    echo "${CXX[*]} $*"
    link_toy "$@"
    trim_toy full/libtoy.so small/libtoy.so --page-size 4K
    expect_between "$(size_of small/libtoy.so)" 1 $(($(size_of full/libtoy.so) - 24576)) "the size"
    expect_clean_readelf small/libtoy.so
    expect_trimmed_answers small
    trim_toy full/libtoy.so small/libtoy.so --keep-layout
    expect_equal "$(readelf -lW small/libtoy.so | grep LOAD)" "$(readelf -lW full/libtoy.so | grep LOAD)" "segments"
    expect_trimmed_answers small
}

check_program() { # LINK_FLAG...
    echo "${CXX[*]} $*"
    "${CXX[@]}" "$@" main.o toy.o -o whole
    trim_toy whole cut --page-size 4096
    expect_between "$(jq .cleared_bytes trim.json)" 24576 1000000 "the bytes cleared"
    expect_trimmed_answers small ./whole ./cut
}

# Android's loader cannot run here. LLVM must decode the packed table to what it decodes from a plain one.
check_android() {
    local packing
    echo 'void nothing(void) {}' | "${CXX[@]}" -shared -x c - -o liblog.so
    for packing in none android; do
        link_toy -fuse-ld=lld -s -Wl,--pack-dyn-relocs=$packing -Wl,--no-as-needed liblog.so
        trim_toy full/libtoy.so small/libtoy.so
        expect_json trim.json .kept_layout true
        expect_equal "$(readelf -lW small/libtoy.so | grep LOAD)" "$(readelf -lW full/libtoy.so | grep LOAD)" "segments"
        llvm-readelf -r full/libtoy.so | grep ' R_' | sort >all
        llvm-readelf -r small/libtoy.so | grep ' R_' | sort >left
        expect_equal "$(comm -13 all left)" "" "relocations that are new"
        wc -l <left >"count-$packing"
    done
    cmp count-none count-android
    expect_between "$(cat count-android)" 10 $(($(wc -l <all) / 4)) "relocations left"
}

compile_toy
check_library -s
check_library -s -Wl,-z,noseparate-code -Wl,-z,pack-relative-relocs
check_program -pie -s
check_program -no-pie
check_program -static -s
compile_toy -fno-rtti
check_library -s -fuse-ld=gold

CXX=(clang++)
compile_toy
check_library -s -fuse-ld=lld
check_android

for triple in aarch64-linux-gnu arm-linux-gnueabihf; do
    CXX=("$triple-g++")
    EMULATOR=("qemu-${triple%%-*}" -L "/usr/$triple")
    compile_toy
    check_library -s
    check_library
    "$triple-strip" small/libtoy.so
    expect_trimmed_answers small
    CXX=(clang++ "--target=$triple")
    check_library -s -fuse-ld=lld
    check_android
done

# A file that loads with pages of 64 KiB still does.
CXX=(aarch64-linux-gnu-g++)
EMULATOR=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
compile_toy
link_toy -Wl,-z,max-page-size=65536
trim_toy full/libtoy.so small/libtoy.so
readelf -lW small/libtoy.so | grep LOAD >loads
while read -r _ offset address _; do expect_equal $(((address - offset) % 65536)) 0 "a segment's skew"; done <loads
expect_equal "$(awk '{ print $NF }' loads | sort -u)" 0x10000 "alignments"
expect_trimmed_answers small
