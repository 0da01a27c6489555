#!/usr/bin/env bash
# A diff leads with the rows that explain it, and a failed check names modules on one screen.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need c++

# Sixty tables in a namespace, of which none is much by itself.
tables() { # NAMESPACE BYTES
    echo "namespace $1 {"
    for i in $(seq 60); do echo "extern const char table${i}[$2] = {$i};"; done
    echo "}"
}
{ tables engine 4000 && echo 'extern const char cache[1000] = {1};'; } >old.cpp
{ tables engine 4000 && tables telemetry 1000 && echo 'extern const char cache[31000] = {1};'; } >new.cpp
for build in old new; do
    c++ -c -fPIC $build.cpp && c++ -shared $build.o -o $build.so
done
sizeprof diff old.so new.so --filter kind=constants -f json >out.json
expect_json out.json '[.causes[] | [.dimension, .name, .file_bytes, .status]]' \
    '[["module","telemetry",60000,"added"],["symbol","cache",30000,null]]'
sizeprof diff new.so old.so -f json >out.json
expect_json out.json '[.causes[0].name, .causes[0].status, .by]' '["telemetry","removed",["symbol"]]'
sizeprof diff old.so old.so -f json >out.json
expect_json out.json .causes '[]'
sizeprof diff old.so new.so --by kind -f json >out.json
expect_json out.json .causes null

# Where an op is the cause, its rows stay what scripts read.
toy toy.so
toy extra.so -DEXTRA
sizeprof diff toy.so extra.so --sort ship -f json >out.json
expect_json out.json '[.causes[0].name, .by, .rows[0].name]' '["extra_table",["op"],"Conv"]'

echo '{"budgets": [{"max_growth": "1%"}, {"symbol": "*", "max_growth": 0}]}' >budget.json
expect_status 1 sizeprof check new.so --budget budget.json --baseline old.so
expect_between "$(wc -l <stdout)" 10 25 "lines of a failed check"
expect_text stdout "module=telemetry"
expect_status 1 sizeprof check new.so --budget budget.json --baseline old.so -f json
expect_json stdout '[.budgets[] | select(.status == "fail")] | length > 60' true
expect_json stdout '.budgets[0].message | contains("grew most: telemetry")' true

# Versions in a name make no other binary of it, but another CPU's folder does.
mkdir -p one/ort-1.2.0/x86 two/ort-1.3.1/x86_64
cp old.so one/ort-1.2.0/liba.so.1.2.0 && cp new.so two/ort-1.3.1/liba.so.1.3.1
cp toy.so one/ort-1.2.0/x86/libb.so && cp toy.so two/ort-1.3.1/x86_64/libb.so
sizeprof diff one two -f json >out.json
expect_json out.json '[.rows[] | [.name, .status]] | sort' \
    '[["ort-1.2.0/x86/libb.so","removed"],["ort-1.3.1/liba.so.1.3.1",null],["ort-1.3.1/x86_64/libb.so","added"]]'
expect_json out.json '.causes[0].name' telemetry
