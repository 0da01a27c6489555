#!/usr/bin/env bash
# Each step of a chain says what it is, and a neighbour is never shown as a reference.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need cc
cat >a.c <<'C'
#define LOCAL __attribute__((noinline, used, visibility("hidden")))
LOCAL int leaf(int x) { return x * 3; }
__attribute__((visibility("hidden"))) int (*table[])(int) = {leaf, 0};
LOCAL int middle(int x) { return table[x](x); }
int api(int x) { return middle(x) + 1; }
LOCAL int lodger(int x) { return x - 7; }
LOCAL int far(int x) { return x ^ 5; }
LOCAL int way(int x) { return far(x) + 2; }
LOCAL int long_way(int x) { return way(x) + 2; }
int other_api(int x) { return long_way(x) + 1; }
C
cc -O1 -fPIC -fno-toplevel-reorder -c a.c
cc -shared a.o -o a.so
sizeprof save a.so -o a.jsonl
for file in a.so a.jsonl a.o; do
    sizeprof why $file symbol=leaf --api api --format json >why.json
    expect_json why.json '.chains[0] | join(" ")' 'api middle table leaf'
    expect_json why.json '.edge_kinds[0] | join(" ")' 'call address pointer'
done

# All the functions of the object are in one section, and nothing refers to `lodger`.
sizeprof why a.o symbol=lodger --api api --format json >why.json
expect_json why.json '.edge_kinds[0][-1]' same-section
sizeprof why a.o symbol=lodger --api api >why.txt
expect_text why.txt '.. shares its section: lodger'
expect_no_text why.txt '-> lodger'
expect_no_text why.txt 'It is called'
