#!/usr/bin/env bash
# An error in JSON that was typed names the place and the slip.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'int f(void) { return 1; }' | cc -shared -fPIC -x c - -o a.so
while IFS='|' read -r text column cause; do
    printf '\r\n%s\r\n' "$text" >typed.json
    for flags in "check --budget" "--rules"; do
        # shellcheck disable=SC2086 # Two words.
        expect_status 2 sizeprof $flags typed.json a.so
        expect_text stderr "typed.json: line 2, column $column: "
        expect_text stderr "$cause"
    done
done <<'CASES'
{"a": [1, 2,]}|12|comma after the last
{"a": 1, }|8|comma after the last
// limits|1|comments
{"a": 1 /* one */}|9|comments
{"a": 1} # one|10|comments
{'a': 1}|2|single quotes
{“a”: 1}|2|curly quote
```json|1|code fence
{a: 1}|2|key in double quotes
{"a" = 1}|6|colon
{"a": 1 "b": 2}|9|comma is missing
{"a": 1 MB}|7|unit
{"a": 5%}|7|unit
{"a": 1,000}|7|commas between its digits
{"a": True}|7|true, false and null
{"a": Conv}|7|text needs double quotes
{"a": "\d+"}|8|backslash
{"a": "b}|7|no closing quote
{"a": [1}|9|closing bracket
{"a": 1}}|9|more after the end
CASES
