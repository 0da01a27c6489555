#!/usr/bin/env bash
# A file's download size is what zip and gzip make of it, and a row's is what its own bytes add.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need zip unzip gzip

# Tables of one length: noise does not deflate, and zeros all but vanish.
library() { # OUTPUT NOISE_BYTES
    awk -v count="$2" 'BEGIN { printf "const unsigned char zeros[40000] = {1}, noise[] = {"
        for (state = 1; count--; ) printf "%d,", int((state = state * 16807 % 2147483647) / 256) % 256
        print "};" }' | cc -shared -fPIC -xc - -o "$1"
}
expect_sums() {
    expect_json out.json '[recurse(.rows[]?) | select(.rows | length > 0)
        | .download_bytes == ([.rows[].download_bytes] | add)] | all' true
}
library old.so 40000
library new.so 50000
breakdown old.so kind,symbol
expect_no_text out.json download_bytes
breakdown old.so kind,symbol --download
expect_sums
expect_between "$(row download constants noise)" 39600 40400
expect_between "$(row download constants zeros)" 0 400
total=$(jq .download_bytes out.json)
by_gzip=$(($(gzip -9 <old.so | wc -c) - 18))
expect_between "$total" $((by_gzip * 99 / 100)) $((by_gzip * 101 / 100))
breakdown old.so symbol --sort download
expect_json out.json '.rows[0].name' noise

sizeprof diff old.so new.so --by symbol --download -f json >out.json
expect_sums
expect_between "$(row download noise)" 9800 10200

limit() { echo "{\"budgets\": [{\"measure\": \"download\", $1}]}" >budget.json; }
limit "\"max\": $total"
expect_status 0 sizeprof check old.so --budget budget.json
limit "\"max\": $((total - 1))"
expect_status 1 sizeprof check old.so --budget budget.json

# A report has download sizes only if they were asked for, and then the same ones.
sizeprof save old.so -o plain.sizeprof
expect_refusal "save it again with --download" sizeprof check plain.sizeprof --budget budget.json
sizeprof save old.so --download -o full.sizeprof
expect_equal "$(sizeprof full.sizeprof --by symbol --download -f csv)" "$(sizeprof old.so --by symbol --download -f csv)"

# A zip's members cost what it holds of them, at whatever level it was made.
mkdir -p jni/arm64-v8a jni/x86
cp old.so jni/arm64-v8a/liba.so && cp new.so jni/arm64-v8a/libb.so && cp old.so jni/x86/liba.so
seq 5000 >labels.txt
zip -qr -1 a.aar jni labels.txt
sizeprof a.aar --by binary,kind -f json >out.json
expect_sums
expect_equal "$(jq -r '.rows[] | "\(.name) \(.download_bytes)"' out.json | sort)" \
    "$(unzip -v a.aar | awk '$2 ~ /^Defl/ { print $8, $3 }' | sort)"
arm64=$(unzip -v a.aar | awk '/arm64-v8a/ { sum += $3 } END { print sum }')
limit "\"binary\": \"*/arm64-v8a/*\", \"sum\": true, \"max\": $arm64"
expect_status 0 sizeprof check a.aar --budget budget.json -f json
expect_json stdout '.budgets[0].headroom_bytes' 0

# What a package does not hold deflated costs what it would if it did.
zip -qr -0 stored.apk jni labels.txt
tar czf a.tgz jni labels.txt
labels=$(($(gzip -9 <labels.txt | wc -c) - 18))
for package in stored.apk a.tgz; do
    sizeprof $package --by binary -f json >out.json
    expect_equal "$(row download jni/x86/liba.so)" "$total"
    expect_between "$(row download labels.txt)" $((labels * 99 / 100)) $((labels * 101 / 100))
done
