# shellcheck shell=bash
# The integer that a template counts with is no element type of the op.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >lib.cc <<'C'
#define BODY(size) { static const volatile char t[size] = {1}; return t[i]; }
namespace Eigen {
template <class Index, class Scalar> int product(int i) BODY(1024)
template <class Index> int permute(int i) BODY(2048)
}
template <class Index, class Scalar> int gemv(int i) BODY(4096)
template <class From, class To> int convert(int i) BODY(8192)
template <class T> int invert(int i) { return Eigen::permute<int>(i) + gemv<long, T>(i); }
template <class T> int cast_from(int i) { return convert<T, float>(i); }
int kernel_Inverse(int i) { return invert<double>(i) + Eigen::product<long, float>(i); }
int kernel_Cast(int i) { return cast_from<long long>(i) + convert<int, double>(i); }
static int (*const table[])(int) = {kernel_Inverse, kernel_Cast};
__attribute__((visibility("default"))) int run(int i) { return table[i](i); }
C
echo '{"registrations": [{"symbol": "^kernel_(?<op>[A-Za-z]+)$"}]}' >rules.json
c++ -O0 -shared -fPIC -fvisibility=hidden lib.cc -o lib.so
breakdown lib.so op,type --rules rules.json
expect_between "$(row ship Inverse float64)" 6144 6600
expect_between "$(row ship Inverse float32)" 1024 1200
expect_equal "$(row ship Inverse int64) $(row ship Inverse int32)" "0 0"
expect_between "$(row ship Cast int64)" 8192 8500
expect_between "$(row ship Cast int32)" 8192 8500
