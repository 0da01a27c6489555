#!/usr/bin/env bash
# A table that holds the distances to its kernels registers them as one of pointers does, also stripped.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
void say(const char *);
#define KERNEL(op, size) static const char op##_weights[size] = {1}; \
    __attribute__((visibility("hidden"))) int rt_kernel_##op(int i) { say(#op); return op##_weights[i]; }
KERNEL(Add, 1024) KERNEL(Conv, 8192) KERNEL(Relu, 2048)
__asm__(".pushsection .rodata.table, \"a\"\n.balign 4\n.type table, %object\n"
        "table: .long rt_kernel_Add - table, rt_kernel_Conv - table, rt_kernel_Relu - table\n"
        ".size table, 12\n.popsection");
extern const int table[] __attribute__((visibility("hidden")));
int infer_load_memory(int i) { return ((int (*)(int))((const char *)table + table[i]))(i) + 1; }
C
check() { # STRIP COMPILER...
    "${@:2}" -O1 -shared -fPIC -ffunction-sections -fdata-sections lib.c -o named.so
    "$1" named.so -o stripped.so
    for library in named.so stripped.so; do
        expect_equal "$(list_registrations $library | cut -f1 | xargs)" "Add Conv Relu"
        breakdown $library op,kind 2>stderr
        expect_between "$(row ship Conv constants)" 8192 8240 "Conv's constants by $2 in $library"
    done
}
check strip cc
need arm-linux-gnueabihf-gcc aarch64-linux-gnu-gcc
check aarch64-linux-gnu-strip aarch64-linux-gnu-gcc
check arm-linux-gnueabihf-strip arm-linux-gnueabihf-gcc -mthumb
check arm-linux-gnueabihf-strip arm-linux-gnueabihf-gcc -marm

printf 'Conv\n' >ops.txt
echo '{"format": 1, "name": "mine", "registrations": [{"mangled": "^rt_kernel_(?<op>.+)$", "empty_row": "null"}]}' >null.json
expect_status 2 sizeprof trim named.so --rules null.json --model ops.txt -o small.so
expect_text stderr "holds distances"
