# shellcheck shell=bash
# A stripped kernel's name, versions and type are read from what its code stores, and a report keeps them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/stored_kernels.sh
. "$TESTS/fixtures/stored_kernels.sh"

expect_stored_kernels cc -O2
breakdown lib.so op,type 2>stderr
expect_between "$(row ship Add int64)" 4096 4600
expect_json out.json '[.confidence.op, .confidence.type]' '["estimated","estimated"]'

sizeprof save lib.so -o report.json
expect_equal "$(list_registrations report.json)" "$(list_registrations lib.so)"

echo '{"registrations": [{"text": "(?<op>.+)", "type_codes": ["float32", "flaot16"]}]}' >rules.json
expect_status 2 sizeprof lib.so --by op --rules rules.json
expect_text stderr '"type_codes": unknown type "flaot16"'
