#!/usr/bin/env bash
# GCC reaches several vtables from one anchor. The class whose vtable lies at the anchor is still its own op's.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need aarch64-linux-gnu-g++
cat >lib.cc <<'END'
struct Kernel { virtual const char *run() = 0; };
#define KERNEL(op, size) \
    __attribute__((section(".rodata." #op))) static const char op##_table[size] = {1}; \
    namespace { struct op : Kernel { const char *run() override { return op##_table; } }; } \
    static Kernel *make_##op() { return new op; }
KERNEL(Add, 10000) KERNEL(Mul, 20000) KERNEL(Pool, 40000)
static Kernel *(*const table[])() = {make_Add, make_Mul, make_Pool};
extern "C" const char *run(int i) { return table[i]()->run(); }
END
aarch64-linux-gnu-g++ lib.cc -Os -fsection-anchors -ffunction-sections -shared -fPIC -o lib.so
echo '{"registrations": [{"symbol": "^make_(?<op>[A-Za-z]+)$"}]}' >rules.json
breakdown lib.so op --rules rules.json
expect_between "$(row ship Add)" 10000 10500 Add
expect_between "$(row ship Mul)" 20000 20500 Mul
expect_between "$(row ship Pool)" 40000 40500 Pool
