#!/usr/bin/env bash
# Removing an op breaks no budget from --init, and a bad limit hides no other.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need xmllint
toy old.so
sed 's/rt_kernel_Relu_float32, 0/0/; /^KERNEL(Relu/d; s/TABLE(relu_table, RELU)//; s/conv_weights, common_table/conv_weights/
    /^TABLE(common_table/d' toy.c >less.c
cc -shared -fPIC less.c -o less.so
cc -shared -fPIC -DEXTRA less.c -o grown.so
sizeprof check old.so --budget budget.json --init
jq 'del(.budgets[].optional)' budget.json >released.json # As sizeprof used to write it.
for budget in budget.json released.json; do
    expect_status 0 sizeprof check less.so --budget $budget
    expect_text stdout "op=Relu has no bytes now"
    expect_status 1 sizeprof check grown.so --budget $budget --format json
    expect_json stdout '[.budgets[] | select(.status != "pass").name]' '["op=Conv"]'
done

# However many ops have gone, the table fits one screen.
jq '.budgets += [range(100) | {op: "Removed\(.)", max: 1000}]' released.json >many.json
expect_status 1 sizeprof check grown.so --budget many.json
expect_between "$(wc -l <stdout)" 1 24 "lines"
expect_text stdout "So can 100 more limits" # Relu and what it shared are named.

echo '{"budgets": [{"op": "Relu", "max": 5000}]}' >relu.json
expect_refusal "matches 'Relu'" sizeprof check less.so --budget relu.json
expect_status 0 sizeprof check less.so --budget relu.json --baseline old.so

jq '.budgets = [{"op": "Cnov", "max": 1}, {"maxx": 1}] + .budgets' budget.json >bad.json
expect_status 2 sizeprof check grown.so --budget bad.json --format json
expect_json stdout '[.passed, (.budgets[] | select(.status != "pass") | .status)]' '[false,"error","error","fail"]'
expect_text stderr "did you mean 'Conv'"
expect_text stderr "did you mean 'max'"
expect_status 2 sizeprof check grown.so --budget bad.json -o out.xml
expect_equal "$(xmllint --xpath 'concat(count(//error), " ", count(//failure))' out.xml)" "2 1"
