#!/usr/bin/env bash
# Each source is charged with the debug bytes that its object brought to the link.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need gcc clang
for name in one two; do
    echo "int ${name}_sum(int *v, int n) { int s = 0; while (n--) s += v[n] * n; return s; }
          struct ${name}_with_a_long_name { int ${name}_field; } ${name}_value;" >$name.c
done
echo 'int more(int a, int b) { while (a % 7) a += b++; return a; }' >>two.c

for compiler in 'gcc -gdwarf-4' 'gcc -gdwarf-5' 'clang -gdwarf-5'; do
    $compiler -O2 -fPIC -ffunction-sections -c one.c two.c
    gcc -shared -nostdlib one.o two.o -o lib.so
    breakdown lib.so source,section
    for name in one two; do
        while read -r section size; do
            expect_equal "$(row file $name.c "$section")" "$size" "$compiler: $name.c in $section"
        done < <(size -A $name.o | awk '/^\.debug_/ && $1 !~ /str$/ { print $1, $2 }')
    done
    # Strings are merged. The second unit has only what the first lacks.
    expect_between "$(row file two.c .debug_str)" 40 80 "$compiler: strings"
done
