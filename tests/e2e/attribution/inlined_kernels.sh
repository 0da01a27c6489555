# shellcheck shell=bash
# A kernel that was inlined into its dispatcher still counts for its op and type.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
#define INLINE static inline __attribute__((always_inline)) void
INLINE filler(void) { __asm__ volatile(".rept 1000; nop; .endr"); }
INLINE make_Conv_f32(void) { __asm__ volatile(".rept 2000; nop; .endr"); filler(); }
INLINE make_Relu_i8(void) { __asm__ volatile(".rept 500; nop; .endr"); }
void run(int op) { if (op) make_Conv_f32(); else make_Relu_i8(); }
C
echo '{"registrations": [{"symbol": "^make_(?<op>[A-Za-z]+)_(?<type>f32|i8)$"}]}' >rules.json
[ "$(uname -m)" = x86_64 ] || skip "the sizes are those of x86's nop"
cc -g -O1 -shared -fPIC lib.c -o lib.so
breakdown lib.so op,type,kind --rules rules.json
expect_between "$(row ship Conv float32 code)" 3000 3016
expect_between "$(row ship Relu int8 code)" 500 516
breakdown lib.so inline,kind
expect_between "$(row ship filler code)" 1000 1016
