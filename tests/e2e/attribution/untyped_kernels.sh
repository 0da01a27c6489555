# shellcheck shell=bash
# Inside an untyped kernel, types come from template arguments and name suffixes, and pass to helpers.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >lib.cc <<'C'
#define OWN __attribute__((noinline)) static int
struct Half { short bits; };
namespace shapes { template <class T> OWN rank(int i) { static const volatile char t[256] = {1}; return t[i]; } }
template <class T> OWN gather(int i) { static const volatile T t[1024] = {{1}}; return *(volatile char *)&t[i]; }
OWN helper(int i) { static const volatile char t[512] = {1}; return t[i]; }
OWN gather_u8_fast(int i) { return helper(i) + 1; }
OWN kernel_Gather(int i) { return gather<double>(i) + gather<Half>(i) + gather_u8_fast(i) + shapes::rank<long>(i); }
OWN kernel_Abs(int i) { return -i; }
static int (*const table[])(int) = {kernel_Gather, kernel_Abs};
int run(int i) { return table[i](i); }
C
cat >rules.json <<'JSON'
{"registrations": [{"symbol": "^kernel_(?<op>\\w+)$"}], "types": {"Half": "float16"}, "containers": "shapes"}
JSON
c++ -O0 -w -shared -fPIC lib.cc -o lib.so
breakdown lib.so op,type --rules rules.json
expect_between "$(row ship Gather float64)" 8192 8400
expect_between "$(row ship Gather float16)" 2048 2250
expect_between "$(row ship Gather uint8)" 512 800
expect_between "$(row ship Gather '[no type]')" 256 700
expect_equal "$(row ship Gather int64)" 0
