#!/usr/bin/env bash
# Ops, versions and sizes are read from the arguments of calls, with no symbol.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/tflite/lib.sh
. "$TESTS/tflite/lib.sh"

build_toy gcc -O2 -s
expect_equal "$(ops_with_versions toy.so)" "$TOY_OPS"
expect_toy_sizes toy.so
sizeprof save toy.so -o toy.report >/dev/null
expect_equal "$(ops_with_versions toy.report)" "$TOY_OPS" "the saved report's ops"

# Before a link, too.
ar rc toy.a KERNELS.o REGISTRY.o RESOLVER.o
expect_equal "$(ops_with_versions toy.a)" "$TOY_OPS" "the archive's ops"

# Calls whose numbers are not the framework's codes give no op.
echo '{"op_codes": ["A", "B"], "registrations": [{"arguments": ["op", "kernel", "first", "last"]}]}' >rules.json
breakdown toy.so op --rules rules.json 2>stderr
expect_json out.json .confidence.op unknown

# A helper goes with the ops that it is named for, and adds none.
cat >helpers.c <<'C'
#define SIZED(name, size) static const char name##_weights[size] = {1}; int name(int i) { return name##_weights[i]; }
SIZED(make_CONV_2D, 1000) SIZED(make_MAX_POOL, 2000) SIZED(make_DEBUG, 100) SIZED(ParseConv2D, 4000) SIZED(ParsePool, 8000)
__attribute__((visibility("default"))) int run(int i) {
    return make_CONV_2D(i) + ParseConv2D(i) + make_MAX_POOL(i) + ParsePool(i) + make_DEBUG(i);
}
C
cat >rules.json <<'JSON'
{"op_codes": ["CONV_2D", "MAX_POOL", "MIN_POOL"], "registrations": [
  {"symbol": "^make_(?<op>\\w+)$"}, {"symbol": "^Parse(?<op>\\w+)$", "helper_of": {"Pool": ["MAX_POOL", "MIN_POOL"]}}]}
JSON
cc -shared -fPIC -fvisibility=hidden helpers.c -o helpers.so
breakdown helpers.so op --rules rules.json
expect_json out.json '[.rows[].name | select(startswith("[") | not)] | sort' '["CONV_2D","MAX_POOL"]'
expect_between "$(row ship CONV_2D)" 5000 5400
expect_between "$(row ship MAX_POOL)" 10000 10400
