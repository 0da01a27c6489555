#!/usr/bin/env bash
# An archive that came compiled is beyond a flag's reach: only the user's own dead code and twins are promised.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need ld.lld
body='__asm__ volatile(".fill 500,1,0x90")'
module() { # NAME COUNT: that many twins, which NAME calls, and as many dead functions.
    repeat "$2" "static int $1_twin_@(int x) { $body; return x + $2; }"
    repeat "$2" "int $1_dead_@(int x) { $body; return x * 1000@ + $2; }"
    echo "int $1(int x) {"
    repeat "$2" "x = $1_twin_@(x);"
    echo 'return x; }'
}
module vendor 200 >vendor.c
{
    module own 80
    echo 'int vendor(int); int main(int count, char **words) { return own(vendor(count)); }'
} >main.c
gcc -c vendor.c
ar rc libvendor.a vendor.o
strip --strip-debug libvendor.a -o libdistribution.a

gcc main.c libdistribution.a -o plain
advise plain
with_advice gc-sections gcc main.c libdistribution.a -o collected
expect_saving gc-sections plain collected

gcc -static main.c libdistribution.a -o static
gcc -static -fuse-ld=lld main.c libdistribution.a -o apart
advise static
with_advice icf gcc -static main.c libdistribution.a -o folded
expect_bytes "$(advised icf saves_bytes)" $(($(wc -c <apart) - $(wc -c <folded))) icf

# These files do not show where the archive starts.
gcc -ffunction-sections -Wl,--gc-sections main.c libvendor.a -o with_vendor
for file in apart with_vendor; do
    advise $file
    expect_equal "$(advised gc-sections saves_bytes)$(advised icf saves_bytes)" "" "bytes promised for $file"
done

# lld names no stripped object, but no one source defines `vendor_twin_1` twice.
gcc -fPIC -c vendor.c
sed 's/vendor_dead/other_dead/; s/int vendor(/int other(/' vendor.c | gcc -fPIC -c -xc - -o other.o
ar rc libtwo.a vendor.o other.o
strip --strip-debug libtwo.a
echo 'int vendor(int), other(int); int api(int x) { return vendor(other(x)); }' >api.c
gcc -shared -fPIC -fuse-ld=lld -ffunction-sections -Wl,--gc-sections,--exclude-libs=ALL api.c libtwo.a -o libapi.so
expect_no_advice gc-sections libapi.so
expect_no_advice icf libapi.so
