#!/usr/bin/env bash
# Objects that share a name get a row each: in an archive, by every map, and by --libs.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need gcc ld.gold ld.lld mold
mkdir a b
echo 'const char one[4096] = {1}; int first(int i) { return one[i]; }' >a/op.c
echo 'const char mid[1024] = {1}; int middle(int i) { return mid[i]; }' >mid.c
echo 'const char two[8192] = {1}; int second(int i) { return two[i]; }' >b/op.c
echo 'int first(int), middle(int), second(int); int start(int i) { return first(i) + middle(i) + second(i); }' >main.c
compile() { for unit in a/op b/op mid main; do gcc -O1 -fno-pic "$@" -c $unit.c -o $unit.o; done; }
check() { # NAME FILE FLAG...
    breakdown "$2" object,kind "${@:3}"
    expect_equal "$(row ship "$1" constants) $(row ship "$1 #2" constants)" "4096 8192" "${*:2}"
}

compile
ar qc twins.a a/op.o b/op.o mid.o
check 'twins.a(op.o)' twins.a
for linker in ld.bfd ld.gold ld.lld mold; do
    $linker -e start main.o twins.a -o app -Map $linker.map
    check 'twins.a(op.o)' app --map $linker.map
done
check 'twins.a(op.o)' app --libs twins.a
ld -e start main.o mid.o "$PWD/a/op.o" "$PWD/b/op.o" -o app -Map loose.map
check op.o app --map loose.map

# With a section for each symbol, only the members around them tell.
compile -ffunction-sections -fdata-sections
ar qc apart.a a/op.o mid.o b/op.o
ld -e start --gc-sections main.o apart.a -o app -Map apart.map
check 'apart.a(op.o)' app --map apart.map
ar qc together.a a/op.o b/op.o mid.o
ld -e start --gc-sections main.o together.a -o app -Map together.map
breakdown app object,kind --map together.map
expect_equal "$(row ship 'together.a(op.o)' constants)" $((4096 + 8192))
expect_text out.json "several members named op.o"
