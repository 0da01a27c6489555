#!/usr/bin/env bash
# -o adds to a log that is open already, and replaces neither an input nor a binary.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'int f(void) { return 1; }' | cc -c -fPIC -x c - -o a.o
cc -shared a.o -o a.so
ln -s /dev/stdout link
for command in "a.so --format markdown" "save a.so" "check a.so --init"; do
    read -ra words <<<"$command"
    { echo earlier && sizeprof "${words[@]}" -o - && echo later; } >expected
    for path in /dev/stdout /dev/fd/1 /proc/self/fd/1 link log; do
        echo earlier >log
        { sizeprof "${words[@]}" -o $path 2>/dev/null && echo later; } >>log
        cmp log expected
    done
    { echo earlier >&3 && sizeprof "${words[@]}" -o /dev/fd/3 2>/dev/null && echo later >&3; } 3>log
    cmp log expected
done
[ ! -e ./- ] || fail "there is a file named -"

echo '{}' >rules.json
expect_status 2 sizeprof save a.so --rules rules.json -o rules.json
expect_text stderr 'rules.json: is an input'
ar rc liba.a a.o
for binary in a.o liba.a; do
    cp $binary copy
    expect_status 2 sizeprof save -o $binary a.so
    expect_text stderr "$binary: is a binary file"
    cmp $binary copy
done
