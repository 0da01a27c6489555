#!/usr/bin/env bash
# Members that only register something are listed in every format, with the flag that keeps them and its
# cost.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need clang llvm-ar
echo 'const char *ops[4]; int count; int op_count(void) { return count; }' >registry.c
echo 'const char relu_table[20000] = {1};' >table.c
echo 'extern const char *ops[], relu_table[]; extern int count;
const char relu_kernel[10000] = "Relu";
__attribute__((constructor)) static void enrol(void) { ops[count++] = relu_kernel; ops[count++] = relu_table; }' >relu.c
echo 'volatile int ready; int is_ready(void) { return ready; }
__attribute__((constructor)) static void prepare(void) { ready = 1; }' >called.c
while read -r target flag; do
    clang "--target=$target" -O1 -c registry.c table.c relu.c called.c
    rm -f ops.a
    llvm-ar rc ops.a registry.o table.o relu.o called.o
    advise ops.a
    expect_json advice.json '.advice[] | select(.id == "whole-archive").names' '["relu.o"]'
    [[ $(advised whole-archive link) == *"$flag"* ]] || fail "no $flag for $target"
done <<TARGETS
x86_64-pc-windows-msvc /WHOLEARCHIVE
arm64-apple-macos11 -force_load
$(clang -dumpmachine) --whole-archive
TARGETS

echo 'int op_count(void), is_ready(void); int main(void) { return op_count() + is_ready(); }' >main.c
gcc main.c ops.a -o plain
gcc main.c -Wl,--whole-archive ops.a -Wl,--no-whole-archive -o whole
advise ops.a --api op_count --api is_ready
expect_bytes "$(advised whole-archive adds_bytes)" $(($(wc -c <whole) - $(wc -c <plain))) whole-archive

# A member that defines the API is asked for, even where its initializer uses that API too.
echo 'int puts(const char *); __attribute__((noinline)) int api(void) { return puts("ready"); }
__attribute__((constructor)) static void prepare(void) { api(); }' >prelinked.c
echo 'int op_count(void); __attribute__((noinline)) int api(void) { return op_count() + 1; }
__attribute__((constructor)) static void prepare(void) { api(); }' >own.c
clang --target=arm64-apple-ios13 -O1 -c prelinked.c own.c registry.c
llvm-ar rc framework.a prelinked.o
expect_no_advice whole-archive framework.a
llvm-ar rc two.a own.o registry.o
expect_no_advice whole-archive two.a

# A kernel that is handed to the registry is no API, though it is global.
echo 'extern void *ops[]; int kernel(void) { return 1; }
__attribute__((constructor)) static void enrol(void) { ops[0] = kernel; }' >kernel.c
for target in arm64-apple-ios13 x86_64-linux-gnu x86_64-pc-windows-msvc; do
    clang "--target=$target" -O0 -c kernel.c registry.c
    llvm-ar rc "$target.a" kernel.o registry.o
    advise "$target.a"
    expect_json advice.json '.advice[] | select(.id == "whole-archive").names' '["kernel.o"]'
done

odd self_registration
advise self_registration/ops.a
expect_between "$(advised whole-archive adds_bytes)" 4096 4300
