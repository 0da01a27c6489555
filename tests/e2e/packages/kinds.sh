#!/usr/bin/env bash
# Every kind of package gives each of its files a row, with the length that it has unpacked.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need zip unzip dpkg-deb

mkdir -p tree/lib tree/assets
echo 'const char weights[300000] = {1}; int get(int i) { return weights[i]; }' | cc -shared -fPIC -x c -o tree/lib/liba.so -
echo 'int one(void) { return 1; }' | cc -c -x c -o one.o - && ar rc tree/lib/libb.a one.o
seq 1000 >tree/assets/numbers.txt
echo hello >'tree/assets/grüße 1.txt'
expected=$(cd tree && find . -type f -printf '%P %s\n' | sort)

expect_files() { # INPUT PREFIX
    sizeprof "$1" --by binary -n 0 --format json >out.json
    # shellcheck disable=SC2016 # The variable is jq's.
    expect_equal "$(jq -r --arg prefix "$2" '.rows[] | select(.name | startswith($prefix))
        | "\(.name | ltrimstr($prefix)) \(.file_bytes)"' out.json | sort)" "$expected" "$1"
    expect_json out.json '.file_bytes == ([.rows[].file_bytes] | add)' true
}

(cd tree && zip -qr ../app.apk . && zip -qr0 ../stored.aar . && zip -qr -fz ../wide.whl . &&
    zip -qr -Z bzip2 ../bzip2.zip . && zip -qr - . | cat >../streamed.ipa)
tar -C tree -cf plain.tar .
tar -C tree --format=pax -czf a.tgz lib assets
tar -C tree -cJf a.tar.xz .
for input in tree tree/ app.apk stored.aar wide.whl bzip2.zip streamed.ipa plain.tar a.tgz a.tar.xz; do
    expect_files "$input" ''
    expect_json out.json '.rows | length' 4
done
expect_files - '' <app.apk

# Nested packages. One without a binary stays one file.
zip -qj classes.jar tree/assets/numbers.txt
zip -q outer.zip a.tgz classes.jar
tar -cf outermost.tar outer.zip
expect_files outermost.tar 'outer.zip!a.tgz!'
expect_equal "$(row file 'outer.zip!classes.jar')" "$(wc -c <classes.jar)"
cp -r tree deb && mkdir -m 755 deb/DEBIAN
printf 'Package: a\nVersion: 1\nArchitecture: all\nMaintainer: a <a@example.org>\nDescription: a\n' >deb/DEBIAN/control
dpkg-deb -Zzstd -b deb a.deb >/dev/null
expect_files a.deb 'data.tar.zst!'

# Several inputs, and a saved report.
sizeprof save app.apk -o app.jsonl
expect_files app.jsonl ''
ln -s tree/lib/liba.so link.so
sizeprof link.so tree/lib/liba.so tree/assets app.apk --by binary -n 0 --format json >out.json
expect_json out.json '[.rows[].name | select(test("liba|link|numbers"))] | sort | join(" ")' \
    'app.apk!assets/numbers.txt app.apk!lib/liba.so tree/assets/numbers.txt tree/lib/liba.so'

# A member has the rows that it has alone.
breakdown tree/lib/liba.so symbol
alone=$(jq -c .rows out.json)
for choice in --binary=liba.so --binary=lib/*.so --filter=binary=lib/liba.so; do
    sizeprof app.apk --by symbol -n 0 --format json "$choice" >out.json
    expect_json out.json '[.rows[] | del(.download_bytes)]' "$alone"
done
expect_status 2 sizeprof app.apk --binary libz.so
expect_text stderr "--binary 'libz.so' matches no file"

# The links of a framework are not counted, whichever way it is packed.
mkdir -p A.framework/Versions/A && cp tree/lib/liba.so A.framework/Versions/A/A
ln -s A A.framework/Versions/Current && ln -s Versions/Current/A A.framework/A && ln -s . A.framework/loop
tar -cf framework.tar A.framework
for input in A.framework framework.tar; do
    sizeprof "$input" --by binary --format json >out.json
    expect_json out.json .file_bytes "$(wc -c <tree/lib/liba.so)"
done

# A file that is no binary has its download size when it is one of several inputs too.
sizeprof tree/lib/liba.so tree/assets/numbers.txt --by binary --download --format json >out.json
gzip_frame=18
expect_equal "$(row download tree/assets/numbers.txt)" $(($(gzip -9n <tree/assets/numbers.txt | wc -c) - gzip_frame))
sizeprof tree/lib/liba.so tree/assets/numbers.txt >overview.txt
expect_text overview.txt 'sizeprof advise FILE'

# Gradle deflates even an empty file, such as an .aar's R.txt. So does zip with what comes from a pipe.
: | zip -q - - | cat >empty.aar
stored=$(unzip -v empty.aar | awk '$2 ~ /Defl/ { print $3 }')
sizeprof save empty.aar -o empty.jsonl
for input in empty.aar empty.jsonl; do
    sizeprof "$input" --by binary --format json >out.json
    expect_json out.json '[.download_bytes, .rows[].download_bytes]' "[$stored,$stored]"
done
