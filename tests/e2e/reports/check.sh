#!/usr/bin/env bash
# Budgets pass at their limit, fail one byte over it, and name what grew.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need xmllint
toy old.so
toy new.so -DEXTRA
check() { # STATUS FILE LIMITS [FLAG...]
    echo "{\"budgets\": [$3]}" >budget.json
    expect_status "$1" sizeprof check "$2" --budget budget.json "${@:4}"
}
table='"symbol": "conv_weights", "kind": "constants"'
check 0 old.so "{$table, \"max\": \"8 kB\"}"
check 1 old.so "{$table, \"max\": 7999}"
expect_text stdout "is 8,000 bytes: 1 byte over the limit of 7,999 bytes"
check 0 old.so "{$table, \"max\": \"8KiB\"}" --format json
expect_json stdout '[.passed, .budgets[0].headroom_bytes]' '[true,192]'
check 0 old.so "{\"measure\": \"file\", \"max\": $(wc -c <old.so)}"
check 1 old.so "{\"measure\": \"file\", \"max\": $(($(wc -c <old.so) - 1))}"

# A glob's limit holds for each row, unless the rows are summed.
check 0 old.so '{"symbol": "add_*", "kind": "constants", "max": 1000}'
check 1 old.so '{"symbol": "add_*", "kind": "constants", "max": 1000, "sum": true}'
check 1 old.so '{"op": ["*", "![*]"], "max": 2500}' --format json
expect_json stdout '[.budgets[] | [.name, .status]]' '[["op=Conv","fail"],["op=Relu","pass"],["op=Add","pass"]]'

conv='"op": "Conv", "kind": "constants"'
check 0 new.so "{$conv, \"max_growth\": \"51.2%\"}, {$conv, \"max_growth\": \"4 KiB\"}" --baseline old.so
check 1 new.so "{$conv, \"max_growth\": \"51.1%\"}" --baseline old.so
check 1 new.so '{"symbol": "extra_*", "max_growth": "500%"}' --baseline old.so
check 1 new.so '{"max_growth": 100}' --baseline old.so --format json
expect_json stdout '.budgets[0].rows[0].name' extra_table

check 1 new.so '{"op": ["Conv", "Add"], "max_growth": 100}' --baseline old.so -o out.xml
expect_text stderr "op=Conv grew by"
expect_equal "$(xmllint --xpath 'concat(count(//testcase), " ", //testsuite/@failures, " ", //failure/../@name)' out.xml)" "2 1 op=Conv"
expect_text out.xml "extra_table grew by"
check 1 new.so '{"op": "Conv", "max_growth": 100}' --baseline old.so --format markdown
expect_text stdout "| op=Conv | **FAIL** |"

rm budget.json
sizeprof check old.so --budget budget.json --init
expect_status 0 sizeprof check old.so --budget budget.json
expect_status 1 sizeprof check new.so --budget budget.json --format json
expect_json stdout '[.budgets[] | select(.status == "fail").name]' '["total","op=Conv"]'
expect_refusal --force sizeprof check new.so --budget budget.json --init
sizeprof check new.so --budget budget.json --init --force --headroom 0
expect_status 0 sizeprof check new.so --budget budget.json --format json
expect_json stdout '[.budgets[].headroom_bytes] | unique' '[0]'
