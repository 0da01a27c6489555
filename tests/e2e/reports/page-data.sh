#!/usr/bin/env bash
# The page is one file whose data is valid JSON, whatever the names. tests/slow/page opens it in a browser.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
data_of() { # PAGE
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$1" >data.json
}
sizeprof "$BUILD/lib/libinfer.so" --format html >page.html
data_of page.html
expect_json data.json '.forecast.ops | length' "$(nm "$BUILD/lib/libinfer.so" | grep -c ' rt_op_[A-Z]')"
expect_no_text page.html 'src="http'

echo 'char table[4096] = {1};' | cc -c -x c - -o plain.o
objcopy --redefine-sym 'table=</script><b>' plain.o odd.o
cc -shared plain.o -o old.so
cc -shared odd.o -o new.so
sizeprof diff old.so new.so --by symbol --format html >page.html
expect_no_text page.html '</script><b>'
data_of page.html
# Names are deflated. With a gzip header in place of zlib's, gunzip unpacks them before it misses its checksum.
jq -r '.cube.dimensions[] | select(.name == "symbol").labels' data.json | base64 -d | tail -c +3 >deflated
{ printf '\x1f\x8b\x08\0\0\0\0\0\0\0' && cat deflated; } | gunzip >names 2>/dev/null || true
expect_text names '</script><b>'
