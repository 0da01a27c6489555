# shellcheck shell=bash
# A Mach-O object that has lost MH_SUBSECTIONS_VIA_SYMBOLS, as after `ld -r`, has the ops that it had before.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang
cat >lib.c <<'END'
#define HELPER(name, bytes) __attribute__((noinline)) static void name(void) { __asm__ volatile(".space " #bytes); }
HELPER(for_conv, 4096) HELPER(for_relu, 1024) HELPER(for_other, 8192)
static void Conv(void) { for_conv(); }
static void Relu(void) { for_relu(); }
static void (*const table[])(void) = {Conv, Relu};
void run(int i) { table[i](); }
void other(void) { for_other(); }
END
echo '{"registrations": [{"symbol": "^(?<op>Conv|Relu)$"}]}' >rules.json
clang --target=arm64-apple-ios13 -O0 -c lib.c -o divisible.o
cp divisible.o prelinked.o
printf '\0\0\0\0' | dd of=prelinked.o bs=1 seek=24 conv=notrunc status=none # The header's flags.
for object in divisible.o prelinked.o; do
    breakdown "$object" op --rules rules.json
    expect_json out.json .confidence.op exact
    expect_between "$(row ship Conv)" 4096 4200 "Conv in $object"
    expect_between "$(row ship Relu)" 1024 1100 "Relu in $object"
done

# A link of these very bytes can drop nothing from the prelinked one.
saving() { # OBJECT
    sizeprof reduce "$1" --rules rules.json --api run --target link -o plan >/dev/null
    jq '.ship_bytes - .predicted_ship_bytes' plan/plan.json
}
expect_between "$(saving divisible.o)" 8192 8300
expect_equal "$(saving prelinked.o)" 0
