#!/usr/bin/env bash
# Stripping a file turns no failure into a pass, and is neither growth nor a cover for growth.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need c++
cat >net.cc <<'C'
namespace gemm {
static const char table[SIZE] = {1};
const char *weights() { return table; }
}
namespace train { __attribute__((visibility("hidden"))) int step(int x) { return x * x; } }
int run(int x) { return train::step(x); }
C
c++ -shared -fPIC -DSIZE=8000 net.cc -o old.so
c++ -shared -fPIC -DSIZE=48000 net.cc -o new.so
strip -o old-stripped.so old.so
strip -o new-stripped.so new.so
check() { # STATUS FILE LIMITS [FLAG...]
    echo "{\"budgets\": [$3]}" >budget.json
    expect_status "$1" sizeprof check "$2" --budget budget.json "${@:4}"
}
for limit in '"module": "train", "max": 0' '"namespace": "train", "max": 0' '"symbol": "train::*", "max": 0' \
    '"module": "train", "max": 1, "optional": true'; do
    check 1 old.so "{$limit}"
    check 2 old-stripped.so "{$limit}"
done
check 1 old-stripped.so '{"symbol": "gemm::*", "max": 0}'
check 2 old-stripped.so '{"symbol": "gemm::*", "max": "1 MB"}'
check 0 old-stripped.so '{"symbol": "run", "max": "1 MB"}'
sizeprof check old-stripped.so --budget first.json --init
expect_status 0 sizeprof check old-stripped.so --budget first.json
expect_status 1 sizeprof check new-stripped.so --budget first.json

check 0 old.so '{"max_growth": 0}' --baseline old-stripped.so
check 2 old.so '{"module": "*", "max_growth": "2%"}' --baseline old-stripped.so
check 2 new-stripped.so '{"module": "*", "max_growth": "2%"}' --baseline old.so
check 1 new.so '{"max_growth": 100}' --baseline old-stripped.so --format json
expect_json stdout '.budgets[0].rows[0] | [.name, .growth_bytes]' '[".rodata",40000]'
check 0 old.so '{"module": "gemm", "max": "1 MB"}' --baseline old-stripped.so --format json
expect_json stdout '.budgets[0] | has("growth_bytes")' false

sizeprof diff old-stripped.so new.so --format json >out.json
expect_json out.json '.rows[0] | [.name, .ship_bytes]' '[".rodata",40000]'
expect_refusal "cannot compare by symbol" sizeprof diff old-stripped.so old.so --by symbol

# Without debug info, a C library has no folders to call modules.
mkdir gemm train
echo 'int mul(int x) { return x * x; }' >gemm/mul.c
echo 'int step(int x) { return x + 1; }' >train/step.c
cc -g -shared -fPIC gemm/mul.c train/step.c -o debug.so
strip -g debug.so -o plain.so
check 1 debug.so '{"module": "train", "max": 0}'
check 2 plain.so '{"module": "train", "max": 0}'
check 2 debug.so '{"module": "*", "max_growth": 0}' --baseline plain.so

# Stripped, libinfer shows its ops, but only part of its core.
strip -o infer.so "$BUILD/lib/libinfer.so"
breakdown "$BUILD/lib/libinfer.so" module
limit="{\"module\": \"core\", \"max\": $(($(row ship core) - 1))}"
check 1 "$BUILD/lib/libinfer.so" "$limit"
check 2 infer.so "$limit"
sizeprof diff infer.so "$BUILD/lib/libinfer.so" >diff.txt
expect_text diff.txt "OLD SHIPPED"
