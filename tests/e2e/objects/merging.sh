#!/usr/bin/env bash
# Equal strings ship once, and common and weak symbols resolve as in a link.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

text=$(head -c 1999 /dev/zero | tr '\0' x)
for n in 1 2; do
    echo "const char *doc$n(void) { return \"$text\"; } char pool[${n}000], taken[500];" >"doc$n.c"
done
echo 'char taken[100] = {1};' >strong.c
gcc -O2 -fcommon -c doc1.c doc2.c strong.c
ar rc docs.a doc1.o doc2.o strong.o
breakdown docs.a section,kind
expect_equal "$(row ship .rodata constants) $(row file .rodata duplicates)" "2000 2000"
breakdown docs.a symbol,kind
expect_equal "$(row vm pool data) $(row vm taken data)" "2000 100"
