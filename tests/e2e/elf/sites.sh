#!/usr/bin/env bash
# Sites are every mention of an address, where objdump and readelf place them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld llvm-objdump llvm-objcopy readelf
cat >a.c <<'C'
__attribute__((noinline)) static int leaf(int x) { return x * x * x; }
int (*const table[])(int) = {leaf, leaf, leaf};
__attribute__((section("code"))) int api(int x) { return leaf(leaf(leaf(x))) + 1; }
C
for cpu in x86_64 aarch64; do
    clang --target=$cpu-linux-gnu -O1 -fPIC -c a.c
    ld.lld -shared a.o -o a.so
    list_sites a.so >sites
    operand=$([ $cpu = x86_64 ] && echo 1 || echo 0)
    calls=$(llvm-objdump -d a.so | awk '/(callq?|bl)\t.*<leaf>/ { sub(":", ""); print $1 }' |
        while read -r address; do printf '%x\n' $((16#$address + operand)); done)
    expect_equal "$(wc -l <<<"$calls")" 3 "calls in the disassembly"
    expect_equal "$(awk '$2 " " $3 " " $4 == "call api leaf" { print $1 }' sites)" "$calls" "calls on $cpu"

    start=$(($(readelf -rW a.so | awk '/^Relocation section/ { print $6 }')))
    entries=$(readelf -rW a.so | awk '/RELATIVE/ { print $1, $2 }' | while read -r address info; do
        printf '%x pointer table leaf %d plain %d 24\n' $((16#$address)) $((16#$info)) $start
        start=$((start + 24))
    done)
    expect_equal "$(grep pointer sites)" "$entries" "pointers on $cpu"

    llvm-objcopy -O binary -j code a.so code.bin
    expect_equal "$(grep contents sites)" "contents $(od -An -v -tx1 code.bin | tr -d ' \n')" "the bytes of api"

    for packing in relr android; do
        ld.lld -shared --pack-dyn-relocs=$packing a.o -o packed.so
        expect_equal "$(list_sites packed.so | grep -c 'pointer table leaf [0-9]* packed')" 3 "$packing on $cpu"
    done
done
