#!/usr/bin/env bash
# Each byte goes to the innermost inlined function, in linked files, objects and archives.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

need_x86
need g++ clang++
inline_sources
for compiler in g++ clang++; do
    $compiler -O2 -g -fPIC -c a.cc b.cc
    gcc -shared -nostdlib a.o b.o -o lib.so
    ar rc lib.a a.o b.o
    ld -r a.o b.o -o joined.o
    for file in lib.so lib.a joined.o; do expect_inlines $file "$compiler $file"; done
done

for jobs in 1 3; do sizeprof lib.so --by inline,source,section -n 0 --jobs $jobs >$jobs.txt; done
cmp 1.txt 3.txt
