#!/usr/bin/env bash
# A 4 KiB table in one of libinfer's kernels fails that op's budget alone, and is named.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
[ -z "${SANITIZERS:-}" ] || skip "this builds its own libinfer, without sanitizers"
cp -r "$ROOT/runtime" .
cmake -S runtime -B build -DCMAKE_BUILD_TYPE=None >log
cmake --build build --target infer --parallel 2 >log
sizeprof save build/lib/libinfer.so -o before.sizeprof
sizeprof check before.sizeprof --budget budget.json --init

sed -i -e 's/^ACTIVATION(Softsign, /static const unsigned char softsign_table[4096] = {1};\n&softsign_table[x > 0] * /' \
    runtime/ops/activation.c
expect_text runtime/ops/activation.c softsign_table
cmake --build build --target infer --parallel 2 >log
expect_status 1 sizeprof check build/lib/libinfer.so --budget budget.json --baseline before.sizeprof --format json
expect_json stdout '[.budgets[] | select(.status == "fail") | .name, .rows[0].name]' '["op=Softsign","softsign_table"]'
expect_between "$(jq '.budgets[0].rows[0].growth_bytes' stdout)" 4096 4160 "growth of the table"
