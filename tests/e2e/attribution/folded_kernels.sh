# shellcheck shell=bash
# Kernels that are one function under two names are two registrations that share it, in a table and in code.
# A kernel that the core calls itself belongs to the core.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
static const volatile char copy_weights[4096] = {1}, pad_weights[2048] = {1}, tile_weights[1024] = {1};
#define OWN __attribute__((noinline, used)) static int
OWN kernel_Copy(int i) { return copy_weights[i]; }
static int kernel_Identity(int) __attribute__((alias("kernel_Copy"), used));
OWN kernel_Pad(int i) { return pad_weights[i]; }
OWN kernel_Tile(int i) { return tile_weights[i]; }
#ifdef IN_CODE
void add(int (*)(int));
__attribute__((constructor)) static void add_all(void) { add(kernel_Copy); add(kernel_Identity); add(kernel_Pad); add(kernel_Tile); }
int run(int i) { return kernel_Pad(i) + 1; }
#else
static int (*const table[])(int) = {kernel_Copy, kernel_Identity, kernel_Pad, kernel_Tile};
int run(int i) { return table[i](i) + kernel_Pad(i); }
#endif
C
echo '{"registrations": [{"symbol": "^kernel_(?<op>[A-Za-z]+)$"}]}' >rules.json
for style in IN_TABLE IN_CODE; do
    cc -O1 -shared -fPIC -D$style lib.c -o lib.so
    expect_equal "$(list_registrations lib.so rules.json | cut -f1 | xargs)" "Copy Identity Pad Tile" $style
    breakdown lib.so op,symbol --rules rules.json
    expect_between "$(row ship '[shared by ops]' copy_weights)" 4096 4128 $style
    expect_between "$(row ship '[core]' pad_weights)" 2048 2080 $style
    expect_between "$(row ship Tile tile_weights)" 1024 1056 $style
done
