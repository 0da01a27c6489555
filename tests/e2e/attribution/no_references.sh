# shellcheck shell=bash
# On a CPU whose code is not decoded, names still give the ops, and nothing is called unreachable.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld
cat >lib.c <<'C'
__attribute__((noinline)) static int helper(int i) { return i * i + 3; }
static int make_Conv_f32(int i) { return helper(i) + 1; }
static int make_Relu_i8(int i) { return -i; }
static int (*const table[])(int) = {make_Conv_f32, make_Relu_i8};
int run(int i) { return table[i](i); }
C
echo '{"registrations": [{"symbol": "^make_(?<op>[A-Za-z]+)_(?<type>f32|i8)$"}]}' >rules.json
clang --target=powerpc64le-linux-gnu -O0 -shared -fPIC -nostdlib -fuse-ld=lld lib.c -o lib.so || skip "no PowerPC"
breakdown lib.so op,symbol --rules rules.json 2>stderr
expect_between "$(row ship Conv make_Conv_f32)" 16 400
expect_between "$(row ship '[not traced]' helper)" 16 400
expect_equal "$(row ship '[unreachable]')" 0
expect_text stderr "could not be read"
