#!/usr/bin/env bash
# An Android library gets the relocations that its API level loads, LLVM's tools, and no page under 16 KiB.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need clang ld.lld llvm-strip llvm-readelf
{
    printf '%s\n' '__asm__(".section .note.android.ident,\"a\",%note\n.balign 4\n.long 8, 4, 1\n.asciz \"Android\"\n.long " API "\n.text");'
    echo 'extern int imported; int api(void) { return 1; }'
    repeat 600 'static int cell_@[9]; struct { int *own, *other; long gap; } row_@ = {cell_@, &imported, 1};'
    echo 'static int cell; int *slots[3000] = {[0 ... 2999] = &cell};'
} >lib.c
while read -r target api table; do
    build=(clang "--target=$target" "-DAPI=\"$api\"" -fuse-ld=lld -fPIC -shared -nostdlib lib.c)
    "${build[@]}" -o plain.so
    advise plain.so
    with_advice pack-relocations "${build[@]}" -o packed.so
    expect_saving pack-relocations plain.so packed.so
    expect_equal "$(llvm-readelf -S packed.so | grep -oE ' (ANDROID_RELA?|RELR) ' | xargs)" "$table" "API $api"
done <<TARGETS
aarch64-linux-android 24 ANDROID_RELA
armv7-linux-androideabi 29 ANDROID_REL
aarch64-linux-android 30 RELR
TARGETS

advise plain.so
run_advice strip plain.so stripped.so
expect_saving_within 0 strip plain.so stripped.so

clang --target=aarch64-linux-android '-DAPI="21"' -fuse-ld=lld -fPIC -shared -nostdlib lib.c -o old.so \
    -Wl,-z,separate-code,-z,max-page-size=16384
expect_no_advice pack-relocations old.so
expect_equal "$(advised page-padding link)" -Wl,-z,noseparate-code

# The NDK's Clang describes itself with words that look like flags.
echo '__asm__(".ident \"Android (1, +pgo, -bolt, based on r1) clang version 19.0.0\""); int f(void) { return 1; }' >f.c
clang --target=aarch64-linux-android -O2 -c f.c
expect_no_advice optimize-size f.o
