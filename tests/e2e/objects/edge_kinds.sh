#!/usr/bin/env bash
# In an object of any format, a relocation tells a call from an address.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need clang
cat >unit.c <<'C'
void called(void), taken(void), keep(void (*)(void));
extern int counter;
void user(void) { called(); keep(taken); counter++; }
C
kinds() {
    jq -rs 'def numbers: split(" ") | map(tonumber);
        (.[] | select(.table == "items").name) as $names | .[] | select(.table == "edges")
        | [(.to | numbers), (.kind | numbers)] | transpose
        | map($names[.[0]] as $name | select($name | IN("called", "counter", "keep", "taken"))
            | "\($name):\(["unknown", "call", "address"][.[1]])") | unique | join(" ")' unit.jsonl
}
for target in {x86_64,i686,aarch64,riscv64}-linux-gnu {armv7,thumbv7}-linux-gnueabihf \
    {x86_64,i686,aarch64,thumbv7}-windows-msvc {x86_64,arm64}-apple-macos; do
    clang --target="$target" -O1 -fno-pic -c unit.c -o unit.o
    sizeprof save unit.o -o unit.jsonl
    expect_equal "$(kinds)" "called:call counter:address keep:call taken:address" "$target"
done
