#!/usr/bin/env bash
# The overview fits one screen, and uses colour only on a terminal that wants it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need script
toy lib.so
strip -o stripped.so lib.so
cc -c -g toy.c && ar rc lib.a toy.o
for file in lib.so stripped.so lib.a "$BUILD/bin/sizeprof"; do
    sizeprof "$file" >out 2>/dev/null
    expect_between "$(wc -l <out)" 8 24 "lines for $file"
    expect_between "$(wc -L <out)" 40 80 "width for $file"
    expect_text out "sizeprof advise"
    expect_no_text out $'\e'
done
sizeprof lib.so >out
expect_text out "with 3 ops"
expect_text out "--model MODEL"
sizeprof lib.so --api '*' >out
expect_text out "sizeprof lib.so --api '*' --by op,type"
sizeprof stripped.so --debug-file lib.so >out
expect_text out "NEXT, WITH THE SAME FLAGS"
sizeprof stripped.so >out
expect_text out "--debug-file"
sizeprof lib.a >out
expect_text out "would be linked"

unset NO_COLOR COLUMNS
on_terminal 80 "sizeprof lib.so --by op"
expect_text screen $'\e[1m'
on_terminal 80 "NO_COLOR=1 sizeprof lib.so --by op"
expect_no_text screen $'\e[1m'
echo "int $(printf 'long_name_%.0s' {1..20})[5000] = {1};" | cc -shared -x c -o long.so -
for width in 50 72 130; do
    on_terminal $width "NO_COLOR=1 sizeprof long.so --by symbol,kind"
    expect_equal "$(wc -L <screen)" $width "widest line"
done

# Compiler IR has no linked size yet, unless machine code comes with it.
gcc -c -flto -fno-fat-lto-objects toy.c && gcc-ar rc ir.a toy.o
gcc -c -flto -ffat-lto-objects toy.c && gcc-ar rc both.a toy.o
sizeprof ir.a >out 2>/dev/null
expect_text out "linked size is unknown"
sizeprof both.a >out
expect_no_text out unknown
echo '{"budgets": [{"max": "1 MB"}]}' >budget.json
expect_refusal "compiler IR" sizeprof check ir.a --budget budget.json
sizeprof diff lib.a both.a >out
expect_text out "% of the old file"
