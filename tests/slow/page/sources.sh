#!/usr/bin/env bash
# A page leads from folders to files to symbols, finds the smallest of those, and tells long names apart.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"

mkdir -p src/codec src/api
echo 'static char large_table[40000] = {1}; char *look_up(int i) { return large_table + i; }' >src/codec/large.c
echo 'char small_table[900] = {1};' >src/codec/small.c
echo 'char *look_up(int); __attribute__((visibility("default"))) char *api(int i) { return look_up(i); }' >src/api/api.c
seq -f 'char tiny_%.0f = 1;' 0 11999 >src/api/tiny.c
cc -g -shared -fPIC -fvisibility=hidden src/*/*.c -o sources.so
sizeprof sources.so -o sources.html

cat >templates.cc <<'END'
namespace a_library_of_kernels::implementation_details {
template <class, class> struct an_expression_with_a_rather_long_name {};
template <class T> using twice = an_expression_with_a_rather_long_name<T, T>;
template <class T, int N> T multiply_blocks(T) { return {}; }
template <class T> void use() {
    multiply_blocks<twice<twice<T>>, 4>({});
    multiply_blocks<twice<twice<T>>, 8>({});
}
void all() { use<float>(), use<double>(), use<int>(); }
}
END
c++ -std=c++17 -shared -fPIC templates.cc -o templates.so
sizeprof templates.so --by symbol -o templates.html
browse_in_both sources sources.html templates.html
