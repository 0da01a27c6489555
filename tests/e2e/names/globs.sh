#!/usr/bin/env bash
# A glob takes rows by their short names, whichever other rows there are, and by no other loose spelling.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need zip
mkdir -p test src/test vendor/src
echo 'int make_ms_QAdd(void) { return 1; }' >test/a.c
echo 'int make_onnx_QConv(void) { return 2; }' >src/test/b.c
echo 'int _ZN3net(void) { return 3; } int _ZN3net3fitEv(void) { return 4; }' >vendor/src/c.c
cc -g -shared -fPIC test/a.c src/test/b.c vendor/src/c.c -o all.so
cc -g -shared -fPIC test/a.c vendor/src/c.c -o some.so
cat >rules.json <<'J'
{"name": "mine", "domains": {"ms": "com.microsoft", "onnx": ""},
 "registrations": [{"symbol": "^make_(?<domain>ms|onnx)_(?<op>\\w+)$"}]}
J
rows() { # FILE DIMENSION GLOB
    sizeprof "$1" --rules rules.json --by "$2" --filter "$2=$3" --format json | jq -r '[.rows[].name] | sort | join(" ")'
}
expect_equal "$(rows some.so source '*/test/*')" "test/a.c"
expect_equal "$(rows all.so source '*/test/*')" "src/test/b.c test/a.c"
expect_equal "$(rows all.so source 'src/*')" "src/test/b.c"
expect_equal "$(rows all.so source '?.c')" "src/test/b.c test/a.c vendor/src/c.c"
expect_equal "$(rows all.so source '*/*/*')" "src/test/b.c vendor/src/c.c"
expect_equal "$(rows all.so source 't*')" "test/a.c"
expect_equal "$(rows some.so op 'Q*')" "com.microsoft:QAdd"
expect_equal "$(rows all.so op 'Q*')" "QConv com.microsoft:QAdd"
expect_equal "$(rows all.so symbol '_ZN3net*')" "_ZN3net net::fit()"

# Nor on the other binaries of a package, or on a baseline.
cc -shared -fPIC src/test/b.c -o other.so
echo sum >some.so.sha256
zip -q both.zip some.so other.so some.so.sha256
expect_equal "$(rows both.zip binary '*.so')" "other.so some.so"
expect_equal "$(rows both.zip op 'Q*')" "QConv com.microsoft:QAdd"
echo '{"budgets": [{"op": ["Q*", "!QConv"], "max": 0}]}' >budget.json
expect_status 1 sizeprof check all.so --rules rules.json --budget budget.json
expect_status 1 sizeprof check some.so --rules rules.json --budget budget.json --baseline other.so

# A report is written even if no limit can be judged.
echo '{"budgets": [{"source": "tset/a.c", "max": 0}]}' >budget.json
expect_status 2 sizeprof check some.so --budget budget.json -o report.json
expect_json report.json '[.passed, .budgets[0].status]' '[false,"error"]'
