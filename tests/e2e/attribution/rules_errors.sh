# shellcheck shell=bash
# A faulty rules file is refused in one line that names it and the fault; its spelling on disk does not matter.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'int make_Add(void) { return 0; } int aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_b;' | cc -shared -fPIC -x c - -o lib.so
refused() { # RULES MESSAGE
    printf '%s' "$1" >rules.json
    expect_status 2 sizeprof lib.so --by op,module --rules rules.json
    expect_equal "$(wc -l <stderr)" 1 "lines of error"
    expect_text stderr "rules.json: "
    expect_text stderr "$2"
}
refused '{"name": }' "line 1, column 10"
refused '[]' "expected an object"
refused '{"format": 2}' "newer sizeprof"
refused '{"module": []}' "did you mean 'modules'"
refused '{"modules": {}}' "must be a list"
refused '{"modules": [{"symbol": "a"}]}' '"name" is missing'
refused '{"modules": [{"name": "a"}]}' "nothing to match"
refused '{"modules": [{"name": "a", "symbol": "a"}, {"name": "b", "symbol": "("}]}' 'entry 2 of "modules": "(" is not a regular'
refused '{"roots": [1]}' "must be a string"
refused '{"predictable": "no"}' "true or false"
refused '{"detect": {"source": "a"}}' '"detect": unknown key'
refused '{"types": {"h": "flaot16"}}' "did you mean 'float16'"
refused '{"registrations": [{"symbol": "^make_"}]}' "no group (?<op>"
refused '{"registrations": [{"symbol": "(?<op>a)", "op": "{name}"}]}' "no such group"
refused '{"registrations": [{"op": "Add"}]}' "give one of"
refused '{"registrations": [{"finder": "tabel", "text": "(?<op>a)"}]}' 'not "tabel"'
refused '{"registrations": [{"finder": "call", "text": "(?<op>a)"}]}' 'needs "registrar"'
refused '{"registrations": [{"symbol": "(?<op>a)", "marker_text": "b"}]}' 'goes only with "finder": "table"'
refused '{"registrations": [{"text": "(?<op>a)", "name_column": 0.5}]}' "whole number"
refused '{"registrations": [{"symbol": "^(?<op>(a|aa)+)+\\w$"}]}' "backtracks too much"
refused '{"modules": [{"name": "a", "symbol": "^((a|aa)+)+\\w$"}]}' "backtracks too much"
refused "{\"roots\": \"$(printf 'a%.0s' {1..5000})\"}" "longer than 4096"
refused "{\"roots\": [$(printf '"a",%.0s' {1..2000}) \"a\"]}" "more than 2000 patterns"
refused "$(head -c 1100000 /dev/zero | tr '\0' ' '){}" "1 MiB"
expect_status 2 sizeprof lib.so --rules absent.json
expect_text stderr absent.json
expect_status 2 sizeprof lib.so --rules onnxruntme
expect_text stderr "did you mean 'onnxruntime'"

printf '\xef\xbb\xbf\r\n{\r\n\t"registrations" :\r\n\r\n [ {"symbol": "^make_(?<op>.+)"} ]\r\n}\r\n\r\n' >"mes règles.json"
expect_equal "$(list_registrations lib.so "mes règles.json" | cut -f1)" Add

# Each of these names is within the limit for one name, and a few of them are no burden.
many_names() { seq -f 'int aaaaaaaaaaaaaaaa_%g;' "$1" | cc -shared -fPIC -x c - -o lib.so; }
slow='{"modules": [{"name": "a", "symbol": "^(a|aa)+\\w$"}]}'
many_names 12000
refused "$slow" "backtracks too much"
many_names 100
expect_status 0 sizeprof lib.so --by module --rules rules.json
