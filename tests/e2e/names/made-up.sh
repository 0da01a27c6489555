#!/usr/bin/env bash
# What compilers append to names, or number, is no change, and counts for its function.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld gcc nm
changes() { # OLD NEW: the rows that are in one build alone, or differ by over 200 bytes
    sizeprof diff "$1" "$2" --by symbol -n 0 --format json |
        jq -r '[.rows[] | select((.name | startswith("[") | not) and (.status or (.ship_bytes | fabs > 200))).name] | sort | join(" ")'
}

# Control-flow integrity renames a body to NAME.cfi, and gives NAME to its slot in a jump table.
cat >cfi.c <<'C'
int first(int x) { __asm__ volatile(".fill 5000,1,0"); return x; }
static int second(int x) { __asm__ volatile(".fill 7000,1,0"); return x + 1; }
int (*volatile table[])(int) = {first, second};
__attribute__((visibility("default"))) int run(int n) { return table[n & 1](n); }
C
build=(clang -O2 -flto -fvisibility=hidden -fuse-ld=lld -shared -fPIC -nostdlib cfi.c)
"${build[@]}" -o plain.so
"${build[@]}" -fsanitize=cfi-icall -fno-sanitize-ignorelist -o checked.so
nm checked.so >names && expect_text names first.cfi
expect_equal "$(changes plain.so checked.so)" ""

# The outliner numbers its functions by rank, so new code renumbers the old ones.
family() { # NAME FIRST_FACTOR STORES
    echo "volatile int $1_out[99];"
    for k in 1 2 3; do
        echo "int $1$k(int x) {"
        for i in $(seq "$3"); do echo "$1_out[$i] = x * $((i + $2));"; done
        echo "return x + $k; }"
    done
}
family kept 1 30 >old.c
{ cat old.c && family extra 900 60; } >new.c
for version in old new; do
    clang --target=aarch64-linux-gnu -Oz -fPIC -c $version.c
    ld.lld -shared $version.o -o $version.so
done
expect_equal "$(changes old.so new.so)" "extra1 extra2 extra3 extra_out"
breakdown old.so symbol,kind
expect_equal "$(row ship '[outlined functions]' code)" \
    "$(nm -S -t d old.so | awk '/OUTLINED/ { sum += $2 } END { print sum }')"

# GCC numbers the table of a switch.
{
    echo 'int pick(int x) { switch (x) {'
    for i in $(seq 0 99); do echo "case $i: return $((i * i * 7919 % 100003));"; done
    echo '} return 0; }'
} >switch.c
gcc -O2 -fPIC -shared switch.c -o switch.so
nm switch.so >names && expect_text names CSWTCH.
breakdown switch.so symbol,kind
expect_between "$(row ship pick constants)" 396 400
