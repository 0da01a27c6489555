#!/usr/bin/env bash
# Commands that work on one library find it in a package, or say how to pick it. Trim writes the package again.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/trim/lib.sh
. "$TESTS/trim/lib.sh"
need zip unzip

record_line() { # FILE: as the wheel format specifies it
    local hash
    hash=$(sha256sum "$1" | cut -c1-64 | tr a-f A-F | basenc -d --base16 | basenc --base64url | tr -d =)
    echo "$1,sha256=$hash,$(wc -c <"$1")"
}

compile_toy -g0
link_toy -s
trim_toy full/libtoy.so small/libtoy.so
mkdir -p wheel/toy/{one,two} wheel/toy-1.dist-info
cp full/libtoy.so wheel/toy/one && cp full/libtoy.so wheel/toy/two
seq 3000 >wheel/toy/data.txt
(cd wheel && for file in toy/*/*.so toy/*.*; do record_line "$file"; done >toy-1.dist-info/RECORD)
(cd wheel && zip -qr - . | cat >../toy.whl)

trim_toy toy.whl small.whl
unzip -tq small.whl
unzip -q small.whl -d unpacked
cmp unpacked/toy/one/libtoy.so small/libtoy.so
cmp unpacked/toy/two/libtoy.so small/libtoy.so
expect_trimmed_answers unpacked/toy/one
cmp unpacked/toy-1.dist-info/RECORD <(cd unpacked && for file in toy/*/*.so toy/*.*; do record_line "$file"; done)
cmp <(unzip -v toy.whl | grep data.txt) <(unzip -v small.whl | grep data.txt)

trim_toy toy.whl half.whl --binary two
cmp <(unzip -p half.whl toy/one/libtoy.so) full/libtoy.so
cmp <(unzip -p half.whl toy/two/libtoy.so) small/libtoy.so
trim_toy 'toy.whl!toy/one/libtoy.so' one.so
cmp one.so small/libtoy.so

rules=(--rules "$TESTS/trim/rules.json")
# Download sizes are those of `gzip -9` without its 18 bytes of header and trailer, give or take its own deflate.
deflated=$(($(gzip -9 <one.so | wc -c) - 18))
sizeprof trim full/libtoy.so "${rules[@]}" --model ops.txt -o one.so --download --format json >lone.json
sizeprof trim toy.whl "${rules[@]}" --model ops.txt -o small.whl --download --format json >packed.json
for size in "$(jq '.files[1].download_bytes' lone.json)" "$(jq '.libraries[0].download_bytes' packed.json)"; do
    expect_between "$size" $((deflated * 98 / 100)) $((deflated * 102 / 100)) "the copy's download size"
done
expect_json packed.json '.libraries[0].original.download_bytes' \
    "$(unzip -v toy.whl | awk '$8 == "toy/one/libtoy.so" { print $3 }')"

for command in trim reduce; do
    expect_status 2 sizeprof $command toy.whl "${rules[@]}" --model ops.txt -o out
    expect_text stderr 'holds 2 libraries; pick one with --binary and one of one, two'
done
cp toy.whl signed.whl && touch RECORD.jws && zip -q signed.whl RECORD.jws
expect_status 2 sizeprof trim signed.whl "${rules[@]}" --model ops.txt -o out.whl
expect_text stderr 'is signed or an app'

# Models are pointed out, and used when asked.
mkdir assets
cp "$(find "$TESTS/models" -name '*.onnx' | sort | head -1)" assets/net.onnx
zip -qr app.apk assets full
cmp <(sizeprof ops 'app.apk!assets/net.onnx' --format csv) <(sizeprof ops assets/net.onnx --format csv)
zip -qr models.zip assets
cmp <(sizeprof ops models.zip --format csv) <(sizeprof ops assets/net.onnx --format csv)
