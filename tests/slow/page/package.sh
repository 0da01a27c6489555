#!/usr/bin/env bash
# A package's page opens on its binaries, and has each one's download size and references.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"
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
