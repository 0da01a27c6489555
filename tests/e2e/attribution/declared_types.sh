# shellcheck shell=bash
# An op has only the types that its kernels declare, whatever else they compute with.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >lib.cc <<'C'
template <class T> const void *tensor_of() { static char object; return &object; }
template <class T> int work(int i) { static const volatile T t[1024] = {1}; return t[i]; }
void add(const void *) {}
void add_bytes() { add(tensor_of<signed char>()); add(tensor_of<unsigned char>()); }
int compute(int i) { add(tensor_of<double>()); return work<signed char>(i) + work<float>(i); }
typedef int function(int);
function *kernel_Pool() { add_bytes(); return compute; }
function *kernel_Any() { return work<double>; }
static function *(*const table[])() = {kernel_Pool, kernel_Any};
__attribute__((visibility("default"))) int run(int i) { return table[i]()(i); }
C
echo '{"registrations": [{"symbol": "^kernel_(?<op>[A-Za-z]+)$"}], "type_objects": "^_Z9tensor_of"}' >rules.json
c++ -O0 -shared -fPIC -fvisibility=hidden lib.cc -o lib.so
sizeprof ops lib.so --rules rules.json --format json >out.json
expect_json out.json '[.ops[].types]' '[null,["int8","uint8"]]'
breakdown lib.so op,type --rules rules.json
expect_between "$(row ship Pool int8)" 1024 1400
expect_equal "$(row ship Pool float32)" 0
expect_between "$(row ship Any float64)" 8192 8400
