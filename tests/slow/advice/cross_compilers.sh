#!/usr/bin/env bash
# What is printed for another CPU works as it stands with Debian's cross compilers, and saves what it says.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need arm-linux-gnueabihf-gcc arm-linux-gnueabi-gcc aarch64-linux-gnu-gcc x86_64-w64-mingw32-gcc qemu-arm qemu-aarch64
{
    repeat 100 '__attribute__((noinline, visibility("hidden"))) int twin_@(int x) { __asm__ volatile(".rept 500\nnop\n.endr"); return x; }'
    echo 'int api(int x) {'
    repeat 100 'x = twin_@(x);'
    echo 'return x; }'
} >lib.c
echo 'int api(int); int main(void) { return api(0); }' >main.c
while read -r triplet emulator page; do
    build=("$triplet-gcc" -fPIC -shared lib.c)
    "$triplet-gcc" -g -c lib.c
    advise lib.o
    expect_equal "$(advised strip command | cut -d' ' -f1)" "$triplet-strip"
    "${build[@]}" -o plain.so
    advise plain.so
    expect_equal "$(advised strip command | cut -d' ' -f1)" "$triplet-strip"
    run_advice strip plain.so stripped.so
    expect_saving_within 0 strip plain.so stripped.so
    with_advice icf "${build[@]}" -o folded.so
    expect_saving_within $((page + 4096)) icf plain.so folded.so
    "$triplet-gcc" main.c ./folded.so -o main
    "$emulator" -L "/usr/$triplet" ./main
done <<TARGETS
arm-linux-gnueabihf qemu-arm 4096
arm-linux-gnueabi qemu-arm 4096
aarch64-linux-gnu qemu-aarch64 65536
TARGETS

# Folding armv7 code merges functions that differ only in what they catch.
need arm-linux-gnueabihf-g++
echo 'struct A {}; struct B {}; __attribute__((noinline)) void fail(int a) { if (a) throw A(); throw B(); }
template <class T> __attribute__((noinline)) int catches(int a) { try { fail(a); } catch (T &) { return 0; } return 1; }
int main(int count, char **) { return catches<A>(count) + catches<B>(count - 1); }' >catch.cc
build=(arm-linux-gnueabihf-g++ -O1 -xc lib.c -xc++ catch.cc)
"${build[@]}" -o catching
advise catching
with_advice icf "${build[@]}" -o catching
qemu-arm -L /usr/arm-linux-gnueabihf ./catching

# Some Arm64 kernels have pages of 16 KiB, and some of 64: the overview leaves the choice to `advise`.
aarch64-linux-gnu-gcc -s main.c ./folded.so -o padded
sizeprof padded >overview
expect_no_text overview max-page-size
advise padded
expect_equal "$(advised page-padding link)" -Wl,-z,max-page-size=16384
with_advice page-padding aarch64-linux-gnu-gcc -s main.c ./folded.so -o tight
expect_saving page-padding padded tight

x86_64-w64-mingw32-gcc -w lib.c main.c -o plain.exe
advise plain.exe
run_advice strip plain.exe stripped.exe
expect_saving strip plain.exe stripped.exe
