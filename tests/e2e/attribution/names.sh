# shellcheck shell=bash
# Symbols, templates and namespaces; and the unnamed bytes that go with a named function.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >lib.cc <<'C'
extern "C" int puts(const char *);
namespace net::ops {
template <class T> struct lookup { static const T table[256]; };
template <class T> const T lookup<T>::table[256] = {1};
template struct lookup<float>;
template struct lookup<double>;
struct layer { layer(); int size(); };
layer::layer() { puts("said by two functions"); }
int layer::size() { return puts("said by two functions"); }
}
#define TEN(text) text text text text text text text text text text
int greet(int) { return puts(TEN(TEN("0123456789"))); }
extern "C" {
int split(int i) { return i; }
int part(int i) asm("split.cold.1");
int part(int i) { return i * 3; }
}
C
c++ -std=c++17 -O1 -shared -fPIC lib.cc -o lib.so
size_of() { nm -S --radix=d lib.so | awk -v name="$1" '$4 == name { print $2 + 0 }'; }

breakdown lib.so symbol,kind
expect_between "$(row ship 'greet(int)' constants)" 1001 1016 "a string with one user"
expect_between "$(row ship '[strings]' constants)" 22 32 "a string with two"
expect_equal "$(row ship split code)" $(($(size_of split) + $(size_of split.cold.1))) "a function and its part"
expect_json out.json '[.rows[].name] | length == (unique | length)' true
expect_json out.json '[.rows[].name | select(test("0x|cold"))]' '[]'

breakdown lib.so template,kind
expect_between "$(row ship 'net::ops::lookup<>::table' constants)" 3072 3136

# Neither class is a namespace: one is a template, and the other has a constructor.
breakdown lib.so namespace
expect_json out.json '[.rows[].name | select(startswith("[") | not)]' '["net::ops"]'
breakdown lib.so module,kind
expect_between "$(row ship net constants)" 3072 3200
breakdown lib.so type,kind
expect_between "$(row ship float64 constants)" 2048 2080
