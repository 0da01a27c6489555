#!/usr/bin/env bash
# A damaged member is one row and a warning. A damaged package, or one past a limit, is refused.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need zip

mkdir tree tmp
export TMPDIR=$PWD/tmp
echo 'const char weights[400000] = {1}; int get(int i) { return weights[i]; }' | cc -shared -fPIC -x c -o tree/liba.so -
head -c 3000 tree/liba.so >tree/libcut.so
(cd tree && zip -q ../a.zip ./*)
sizeprof a.zip --by binary,section -n 0 --format json >out.json 2>stderr
expect_equal "$(row file libcut.so '[other files]')" 3000
expect_json out.json .file_bytes "$(cat tree/* | wc -c)"
expect_text stderr 'libcut.so counts as one row: '

# Many warnings of one kind are one line, and all are in the JSON.
mkdir many && for i in 1 2 3 4 5; do cp tree/libcut.so "many/lib$i.so"; done
sizeprof many --by binary --format json >out.json 2>stderr
expect_json out.json '.warnings | length' 5
expect_equal "$(grep -c 'counts as one row' stderr)" 1
expect_text stderr 'Likewise 4 more'

# What could not be read may hold what a budget bans.
echo '{"budgets": [{"symbol": "secret", "max": 0}]}' >ban.json
expect_status 2 sizeprof check a.zip --budget ban.json
expect_status 0 sizeprof check a.zip --budget ban.json --binary liba.so

zip -qj -P secret locked.zip tree/liba.so
expect_status 0 sizeprof locked.zip
expect_text stderr 'liba.so counts as one row: is encrypted'

refused() { # INPUT TEXT
    expect_status 2 sizeprof "$1"
    expect_text stderr "$1: $2"
}
head -c -30 a.zip >cut.zip
refused cut.zip 'is a zip file without its directory'
tar -cf - tree | head -c 100000 >cut.tar || true
refused cut.tar 'is a damaged tar file'
gzip -c tree/liba.so >liba.so.gz
refused liba.so.gz 'is compressed with gzip, and is no tar file'

cp tree/liba.so 0.zip
for depth in $(seq 9); do zip -q "$depth.zip" "$((depth - 1)).zip"; done
expect_status 0 sizeprof 8.zip
refused 9.zip 'has packages nested deeper than the limit of 8'
truncate -s 17G huge
tar -cSf huge.tar huge
refused huge.tar 'unpacks to more than the limit of 16 GiB'

# No name in a package is ever a path.
tar -cPf escape.tar --transform "s|.*|$PWD/escaped.so|" tree/liba.so
expect_status 0 sizeprof escape.tar
[ ! -e escaped.so ] || fail 'a member was written where its name says'
expect_equal "$(ls -A tmp)" '' 'what is left in TMPDIR'
TMPDIR=$PWD/absent refused a.zip 'cannot be unpacked in'
