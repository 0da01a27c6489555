#!/usr/bin/env bash
# A C++ function answers to its name with or without return type, parameters and template arguments.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >a.cc <<'C'
#include <string>
namespace train {
int adam(int x) { return x + 1; }
template <class T> T epoch(T x, T) { asm volatile(".fill 25000,4,0"); return x; }
template int epoch<int>(int, int);
std::string name() { asm volatile(".fill 1000,4,0"); return {}; }
}
C
c++ -O1 -shared -fPIC a.cc -o a.so
for name in 'train::e*' train::epoch 'train::epoch<int>' 'train::epoch<int>(int,int)' \
    'int train::epoch<int>(int, int)' _ZN5train5epochIiEET_S1_S1_ '_ZN5train5epoch*'; do
    breakdown a.so kind --filter "symbol=$name"
    expect_between "$(row ship code)" 100000 100100 "$name"
    expect_status 0 sizeprof why a.so "symbol=$name"
    breakdown a.so op,kind --api "$name"
    expect_between "$(row ship '[core]' code)" 100000 101000 "--api $name"
done
breakdown a.so kind --filter symbol=train::name # Without [abi:cxx11].
expect_between "$(row ship code)" 4000 4200
echo '{"budgets": [{"symbol": "train::*", "sum": true, "max": "50 kB"}]}' >sum.json
expect_status 1 sizeprof check a.so --budget sum.json

# A glob does not stumble on the mangled name.
echo '{"budgets": [{"symbol": "*5epoch*", "max": 0, "optional": true}]}' >ban.json
expect_status 0 sizeprof check a.so --budget ban.json
