#!/usr/bin/env bash
# Registrations by call are read, and left out by trim, for each CPU and way of compiling.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/tflite/lib.sh
. "$TESTS/tflite/lib.sh"
need clang ld.lld qemu-arm qemu-aarch64 arm-linux-gnueabihf-gcc aarch64-linux-gnu-gcc i686-linux-gnu-gcc

cat >main.c <<'C'
#include <stdio.h>
int run(int code, int version, int x);
int main(void) { printf("%d %d %d %d\n", run(19, 3, 0), run(25, 1, 0), run(101, 1, 0), run(32, 1, 0)); }
C
printf '%s\n' RELU SOFTMAX >ops.txt
mkdir small

expect_trimmed() { # EMULATOR TRIPLE FLAG...
    build_toy "$2-gcc" -s "${@:3}"
    expect_equal "$(ops_with_versions toy.so)" "$TOY_OPS" "$*"
    expect_toy_sizes toy.so
    "$2-gcc" main.c -L. -l:toy.so -o main
    sizeprof trim toy.so --rules tflite --model ops.txt -o small/toy.so --format json >out.json
    expect_json out.json '.dropped_ops - ["ADD"]' '["ABS","BROADCAST_TO","CONV_2D","HARD_SWISH","Mfcc"]'
    export QEMU_LD_PREFIX=/usr/$2
    expect_equal "$(LD_LIBRARY_PATH=. "$1" ./main)" "7 8 1 6"
    expect_equal "$(LD_LIBRARY_PATH=small "$1" ./main)" "7 8 -1 -1" "$*"
}
[ "$(uname -m)" != x86_64 ] || expect_trimmed env x86_64-linux-gnu -O2
expect_trimmed qemu-aarch64 aarch64-linux-gnu -O2
expect_trimmed qemu-arm arm-linux-gnueabihf -Os -mthumb
expect_trimmed qemu-arm arm-linux-gnueabihf -O2 -marm

# Outlined, and with the makers and the loop over versions inlined. A loop that stays hides its versions.
for target in x86_64-linux-gnu i686-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf; do
    for compiler in "clang --target=$target -fuse-ld=lld -Oz" "clang --target=$target -fuse-ld=lld -O2 -flto" \
        "$target-gcc -O2 -flto" "$target-gcc -O0"; do
        # shellcheck disable=SC2086 # It is a command.
        build_toy $compiler -s
        # These pass arguments in a way of their own, or address all kernels from one anchor. No op may be made up.
        if [[ $compiler == *i686*-flto || $compiler == a*-gcc*-flto ]]; then
            breakdown toy.so op --rules tflite 2>stderr
            expect_json out.json .confidence.op unknown
            continue
        fi
        pattern=$TOY_OPS
        [[ $compiler != *-flto ]] || pattern=$(sed -E 's/[0-9]-[2-9]/(&)?/g' <<<"$TOY_OPS")
        [[ $(ops_with_versions toy.so) =~ ^$pattern$ ]] || fail "$compiler: $(ops_with_versions toy.so)"
        expect_toy_sizes toy.so
    done
done
