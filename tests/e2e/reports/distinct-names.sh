#!/usr/bin/env bash
# At 80 columns, long names keep their function's name, and no two rows look alike.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >kernels.cc <<'END'
namespace a_library_of_kernels::implementation_details {
template <class, class> struct an_expression_with_a_rather_long_name {};
template <class T> using twice = an_expression_with_a_rather_long_name<T, T>;
template <class T, int N> T multiply_blocks(T) { return {}; }
template <class T> void use() {
    multiply_blocks<twice<twice<T>>, 4>({});
    multiply_blocks<twice<twice<T>>, 8>({});
}
void compare_with_scalar(twice<twice<int>>) {
    [] { [] { use<float>(); }(), [] { use<double>(); }(), [] { use<int>(); }(); }();
}
}
END
c++ -std=c++17 -shared -fPIC kernels.cc -o kernels.so
COLUMNS=80 sizeprof kernels.so --by symbol -n 0 >table
expect_between "$(wc -L <table)" 1 80 'columns'
for name in multiply_blocks compare_with_scalar; do
    expect_equal "$(grep -o "$name.*" table | sort -u | wc -l)" "$(nm -C kernels.so | grep -c "$name")" "rows of $name"
done
expect_text table '[double'
