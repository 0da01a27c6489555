# shellcheck shell=bash
# Without symbols, the strings near a table's entries name the ops.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
void say(const char *);
#define OWN __attribute__((noinline)) static int
#define KERNEL(op, size, ...) static const char op##_weights[size] = {1}; \
    OWN make_##op(int i) { say("Tind"); say(#op); __VA_ARGS__; provider(); return op##_weights[i]; }
static const struct { unsigned number; char text[16]; } after_number = {0x3727c5ac, "com.microsoft"};
OWN provider(void) { say("CPUExecutionProvider"); return 0; }
KERNEL(Conv, 8192) KERNEL(LeakyRelu, 4096) KERNEL(Relu, 2048) KERNEL(FusedConv, 1024, say(&after_number.text[0]), say((const char *)&after_number))
static int (*const table[])(int) = {make_Conv, make_LeakyRelu, make_Relu, make_FusedConv};
// This mentions the provider too, but its table is not one of kernels.
KERNEL(Optimize, 512)
OWN first(int i) { return i + 1; }
OWN second(int i) { return i * 2; }
static int (*const methods[])(int) = {make_Optimize, first, second};
int OrtGetApiBase(int i) { return table[i](i) + methods[i](i); }
C
cc -O1 -shared -fPIC -s lib.c -o lib.so
expect_equal "$(list_registrations lib.so | cut -f1 | xargs)" "Conv LeakyRelu Relu com.microsoft:FusedConv"
breakdown lib.so op,kind 2>stderr
expect_between "$(row ship Conv constants)" 8192 8240
expect_between "$(row ship com.microsoft:FusedConv constants)" 1024 1080
expect_text stderr "versions are unknown"

echo 'int OrtGetApiBase(void) { return 0; }' | cc -shared -fPIC -s -x c - -o bare.so
expect_status 0 sizeprof bare.so --by op
expect_text stderr "use the unstripped file"

# The same ops as with symbols.
[ -e "$BUILD/lib/libinfer.so" ] || exit 0
strip -o infer.so "$BUILD/lib/libinfer.so"
expect_equal "$(list_registrations infer.so | cut -f1 | uniq | xargs)" \
    "$(nm "$BUILD/lib/libinfer.so" | sed -n 's/.* rt_kernel_\([A-Za-z0-9]*\).*/\1/p' | sort -u | xargs)"
