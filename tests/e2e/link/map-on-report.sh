#!/usr/bin/env bash
# A map divides the nameless bytes of a stripped file, and of a report that was saved without it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

echo 'const char used[4096] = {1}; int lookup(int i) { return used[i]; }' >used.c
echo 'const char unused[8192] = {1};' >unused.c
gcc -O1 -fPIC -fvisibility=hidden -c used.c unused.c
ar rc libused.a used.o
ar rc libunused.a unused.o
gcc -shared -s -o lib.so -Wl,-Map=lib.map,--whole-archive libused.a libunused.a -Wl,--no-whole-archive
sizeprof save lib.so -o plain.jsonl
sizeprof save plain.jsonl --map lib.map -o mapped.jsonl
for file in lib.so plain.jsonl mapped.jsonl; do
    sizeprof $file --map lib.map --by object,kind -n 0 --format json >out.json
    expect_equal "$(row ship 'libused.a(used.o)' constants) $(row ship 'libunused.a(unused.o)' constants)" "4096 8192" $file
    sizeprof $file --map lib.map --by module,kind -n 0 --format json >out.json
    expect_equal "$(row ship libused.a constants) $(row ship libunused.a constants)" "4096 8192" $file
done
