#!/usr/bin/env bash
# Tables of 32-bit offsets have no relocations, and still keep alive what they lead to.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld llvm-strip
cat >names.c <<'C'
#define X10(s) s s s s s s s s s s
#define X100(s) X10(X10(s))
const char *before(void) { return "before"; }
const char *name_of(int x) {
    switch (x) {
    case 0: return X100("aaaaa");
    case 1: return X100("bbbbbb");
    case 2: return X100("ccccccc");
    case 3: return X100("dddddddd");
    default: return 0;
    }
}
static const int small[1000] = {1}, large[2000] = {2};
const int *table_of(int x) { static const int *const tables[] = {small, large}; return tables[x]; }
int number_of(int x) { static const int numbers[] = {40, 80, 120, 160, 200, 240, 280, 320}; return numbers[x]; }
C
for cpu in x86_64 aarch64; do
    clang --target=$cpu-linux-gnu -O2 -fPIC -shared -nostdlib -fuse-ld=lld names.c -o names.so
    llvm-strip names.so -o stripped.so
    for file in stripped.so names.so; do
        breakdown $file symbol,kind
        expect_between "$(row file name_of constants)" $((2604 + 16)) $((2604 + 32)) "strings in $cpu $file"
        expect_equal "$(row file before constants)" 7
    done
    sizeprof why names.so symbol=table_of --format json >why.json
    expect_between "$(jq .retained_ship_bytes why.json)" 12000 12300 "tables on $cpu"
done

# With a section for each block, no entry of the jump table leads back to the function.
cat >blocks.c <<'C'
volatile int sink;
static const char cold_table[3000] = {1, 2};
int pick(int x, int y) {
    switch (x) {
    case 0: return y * 3;
    case 1: return sink = y;
    case 2: return cold_table[y];
    case 3: return y / 7;
    case 4: return sink + y;
    default: return 0;
    }
}
C
clang --target=x86_64-linux-gnu -O2 -fPIC -shared -nostdlib -fuse-ld=lld -fbasic-block-sections=all blocks.c -o blocks.so
breakdown blocks.so op
expect_equal "$(row ship '[unreachable]')" 0

# Where the targets are neither named nor text, only the instructions that read the table give it away.
cat >ops.c <<'C'
struct op { int (*run)(int); char pad[3000]; };
static int one(int x) { static const volatile char table[5000] = {1}; return table[x]; }
static int two(int x) { return x * 2; }
static const struct op a = {one}, b = {two}, c = {0, {1}};
const struct op *op_of(int x) {
    switch (x) { case 0: return &a; case 1: return &b; case 2: return &c; case 3: return &a; default: return 0; }
}
C
for target in x86_64-linux-gnu aarch64-linux-gnu x86_64-apple-macos11; do
    clang --target=$target -O2 -fPIC -shared -nostdlib -fuse-ld=lld ops.c -o ops.so
    llvm-strip "$([[ $target == *apple* ]] && echo -x || echo -s)" ops.so -o stripped.so
    for file in ops.so stripped.so; do
        sizeprof why $file symbol=op_of --format json >why.json
        expect_between "$(jq .retained_ship_bytes why.json)" 14024 14400 "what op_of keeps in $file for $target"
    done
done
