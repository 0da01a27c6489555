#!/usr/bin/env bash
# A package's page opens on its binaries, and has each one's download size and references.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need zip unzip

mkdir -p lib/a lib/b
echo 'static char table[9000] = {1}; char *first(void) { return table; }' | cc -shared -fPIC -x c -o lib/a/liba.so -
echo 'static char rows[3000] = {1}; char *second(void) { return rows; }' | cc -shared -fPIC -x c -o lib/b/libb.so -
zip -qr app.zip lib
sizeprof app.zip --download -o page.html
browse shows "file://$PWD/page.html#size=download" 'tbody .label, tbody td:nth-child(2)' \
    "file://$PWD/page.html#details=symbol%3Drows" '.chain .link' >shown
expect_equal "$(tail -2 shown | xargs)" 'second rows'
for file in lib/a/liba.so lib/b/libb.so; do
    stored=$(unzip -v app.zip "$file" | awk '$2 ~ /Defl/ { printf "%.2f KiB", $3 / 1024 }')
    expect_equal "$(grep -A1 -x "$file" shown | tail -1)" "$stored"
done

# The heading has each device's size, and not their sum.
mkdir -p lib/arm64-v8a lib/x86_64
mv lib/a/liba.so lib/arm64-v8a && mv lib/b/libb.so lib/x86_64
zip -qr app.apk lib
sizeprof app.apk -o page.html
browse shows "file://$PWD/page.html" '.totals dt, .totals dd' >shown
for abi in arm64-v8a x86_64; do
    stored=$(unzip -v app.apk "lib/$abi/*" | awk '$2 ~ /Defl/ { printf "%.2f KiB", $3 / 1024 }')
    expect_equal "$(grep -A1 -x "Android $abi" shown | tail -1)" "${stored}to download"
done

# So has that of a diff, and the causes are those of the terminal.
cp app.apk old.apk
echo 'static char table[50000] = {1}; char *first(void) { return table; }' |
    cc -shared -fPIC -x c -o lib/arm64-v8a/liba.so -
zip -qr app.apk lib
sizeprof diff old.apk app.apk -o diff.html
browse shows "file://$PWD/diff.html" '.totals dt, .totals small' "file://$PWD/diff.html#tab=causes" 'tbody td' >shown
arm_bytes() { unzip -v "$1" 'lib/arm64-v8a/*' | awk '$2 ~ /Defl/ { print $3 }'; }
expect_equal "$(grep -A1 -x 'Android arm64-v8a, to download' shown | tail -1 | cut -d' ' -f1,2)" \
    "+$(($(arm_bytes app.apk) - $(arm_bytes old.apk))) B"
expect_equal "$(grep -A1 -x 'Android x86_64, to download' shown | tail -1)" 'no change'
expect_text shown symbol=table

# The commands of an .aar's page run as they stand.
mkdir -p jni/x86_64
cp "$BUILD/lib/libinfer.so" jni/x86_64
echo notes >R.txt
zip -qr infer.aar jni R.txt
sizeprof infer.aar -o aar.html
browse shows "file://$PWD/aar.html#tab=pick&list=Relu" '.commands pre' "file://$PWD/aar.html" '.crumbs + span' >shown
expect_text shown ', 2 files'
sed '$d' shown | sh -e >/dev/null
expect_between "$(wc -c <trimmed.aar)" 1 "$(($(wc -c <infer.aar) - 1))" 'bytes in the trimmed package'
unzip -p trimmed.aar jni/x86_64/libinfer.so | cmp - trimmed.so

# A library without ops beside one with them does not lower the confidence in those.
toy lib/x86_64/libtoy.so
sizeprof lib/x86_64 -o both.html
sizeprof lib/x86_64/libtoy.so -o alone.html
browse shows "file://$PWD/alone.html" .badge "file://$PWD/both.html" .badge | grep '^ops: ' >shown
expect_equal "$(wc -l <shown) $(sort -u shown | wc -l)" '2 1'
