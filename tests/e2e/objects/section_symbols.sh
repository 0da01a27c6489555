#!/usr/bin/env bash
# A reference that counts from a section's start finds the right item, despite the bias of a relative
# address and an immediate after it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need clang
cat >cells.c <<'C'
static volatile int before, middle, after;
void set_before(void) { before = 1; }
void set_middle(void) { middle = 2; }
void set_after(void) { after = 3; }
C
for target in x86_64 i386; do
    clang "--target=$target-linux-gnu" -O1 -fPIC -ffunction-sections -c cells.c
    for cell in before middle after; do
        sizeprof why cells.o "symbol=$cell" --format json >why.json
        expect_json why.json '.chains[0]' "[\"set_$cell\",\"$cell\"]"
    done
done
