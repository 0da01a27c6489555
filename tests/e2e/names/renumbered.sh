#!/usr/bin/env bash
# A diff follows lambdas that get other numbers, and C functions whose names get mangled.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang g++

expect_changes() { # OLD NEW DIMENSION EXPECTED: each row whose code changed, in thousands of bytes
    sizeprof diff "$1" "$2" --by "$3" --filter kind=code -n 0 --format json >out.json 2>/dev/null
    expect_json out.json '[.rows[] | select(.ship_bytes | fabs > 500) | "\(.status // "changed") \(.ship_bytes / 1000 | round)"]
        | sort | join(", ")' "$4"
}

compile() { # OUTPUT SIZE...: a lambda of each size
    {
        echo 'void run(int x) {'
        for size in "${@:2}"; do echo "[](int) { __asm__ volatile(\".fill $size,1,0\"); }(x);"; done
        echo '}'
    } >lambdas.cc
    "${compiler[@]}" -c lambdas.cc -o "$1"
}

for command in g++ clang "clang --target=x86_64-pc-windows-msvc"; do
    read -ra compiler <<<"$command"
    compile two.o 2000 4000
    compile three.o 9000 2000 4000
    compile grown.o 9000 2000 5000
    breakdown two.o symbol 2>/dev/null
    if grep -q 'stay mangled' out.json; then skip "built without LLVM's demangler"; fi
    for dimension in symbol template; do
        expect_changes two.o three.o $dimension "added 9"
        expect_changes three.o two.o $dimension "removed -9"
        expect_changes three.o grown.o $dimension "changed 1"
    done
done

echo 'static int pick(int x) { __asm__ volatile(".fill 3000,1,0"); return x; } int run(int x) { return pick(x); }' >unit.c
clang -c unit.c -o plain.o
clang -funique-internal-linkage-names -c unit.c -o unique.o
for dimension in symbol template; do
    expect_changes plain.o unique.o $dimension ""
    expect_changes unique.o plain.o $dimension ""
done
