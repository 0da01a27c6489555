# shellcheck shell=bash
# The value pass reads the same kernels from each CPU's code, whichever compiler made it and how.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/stored_kernels.sh
. "$TESTS/fixtures/stored_kernels.sh"
need clang ld.lld {x86_64,i686,aarch64}-linux-gnu-gcc arm-linux-gnueabihf-gcc

for target in {x86_64,i686,aarch64}-linux-gnu "arm-linux-gnueabihf -mthumb" "arm-linux-gnueabihf -marm"; do
    read -r triple mode <<<"$target"
    for level in -O1 -O2 -Os; do
        expect_stored_kernels "$triple-gcc" ${mode:+"$mode"} $level
    done
    for level in -O2 -Os -Oz; do
        expect_stored_kernels clang --target="$triple" -fuse-ld=lld ${mode:+"$mode"} $level
    done
done
expect_stored_kernels x86_64-linux-gnu-gcc -O2 -mavx2
expect_stored_kernels clang -O2 -mavx2
