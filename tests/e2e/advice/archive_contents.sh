#!/usr/bin/env bash
# An archive shrinks as advised without its duplicated templates, and without the IR beside its code.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

cat >kernel.h <<'C'
template <class T> T kernel(T x) { __asm__(".fill 4000,1,0x90"); return x; }
#ifdef EXTERN
extern template int kernel(int);
extern template long kernel(long);
#endif
C
for n in 1 2 3 4 5; do
    printf '#include "kernel.h"\nlong op%d(int x) { return kernel(x) + kernel(1L); }\n' $n >op$n.cc
done
echo 'template int kernel(int); template long kernel(long);' >>op1.cc
archive() { # NAME FLAG...
    g++ "${@:2}" -c op?.cc
    ar rc "$1" op?.o
}
archive copies.a
archive extern.a -DEXTERN
advise copies.a
expect_json advice.json '.advice[] | select(.id == "duplicate-templates").names[0] | startswith("kernel<")' true
expect_saving duplicate-templates copies.a extern.a

repeat 300 'int step_@(int x) { return x * @; }' >steps.c
gcc -O2 -flto -ffat-lto-objects -c steps.c -o fat.o
gcc -O2 -c steps.c -o lean.o
advise fat.o
expect_saving compiler-ir fat.o lean.o
