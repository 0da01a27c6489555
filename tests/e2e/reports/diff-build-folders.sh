#!/usr/bin/env bash
# Another build folder makes no rows, and the flags that differ are named.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
build() { # FOLDER CFLAG...
    mkdir -p "$1/src/io" "$1/src/math"
    echo 'const char *load(int i) { return i ? "one" : "two"; }' >"$1/src/io/util.c"
    echo 'int sum(int *a, int n) { static int calls; while (n--) calls += a[n]; return calls; }' >"$1/src/math/util.c"
    (cd "$1" && gcc -g -shared -fPIC -o lib.so "$PWD"/src/*/util.c "${@:2}")
}
build first -O2
build the/other -O2
for dimension in source module symbol; do
    sizeprof diff first/lib.so the/other/lib.so --by $dimension --filter 'kind!=debug' --filter 'kind!=padding' \
        --format json >out.json
    expect_json out.json '[.rows, .flags]' '[[],{"old":[],"new":[]}]'
done
build small -Os -fno-plt
sizeprof diff first/lib.so small/lib.so --format json >out.json
expect_json out.json .flags '{"old":["-O2"],"new":["-Os","-fno-plt"]}'
sizeprof diff first/lib.so small/lib.so >out
expect_text out "Only the new build has: -Os, -fno-plt"
