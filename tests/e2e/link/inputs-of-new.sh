#!/usr/bin/env bash
# --map, --libs and --debug-file are about one file: they never touch OLD, and must match something.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

echo 'const char table[4096] = {1}; int lookup(int i) { return table[i]; }' >table.c
echo 'int unrelated(void) { return 1; }' >other.c
gcc -O1 -fPIC -c table.c other.c
ar rc libold.a table.o
ar rc libnew.a table.o
ar rc libother.a other.o
gcc -shared -o old.so -Wl,-Map=old.map,--whole-archive libold.a -Wl,--no-whole-archive
gcc -shared -o new.so -Wl,--whole-archive libnew.a -Wl,--no-whole-archive
sizeprof save old.so --map old.map -o old.jsonl
sizeprof diff old.jsonl new.so --libs libnew.a --by module --filter kind=constants --format json >out.json
expect_equal "$(row ship libold.a) $(row ship libnew.a)" "-4096 4096"

refused() { # TEXT ARGUMENT...
    expect_status 2 sizeprof "${@:2}"
    expect_text stderr "$1"
}
refused "needs its own --map or --libs" diff old.so new.so --libs libnew.a --by object
refused "libother.a defines none" new.so --libs libother.a
refused "libother.a defines none" new.so --libs libnew.a --libs libother.a
refused "absent.a" old.so --map old.map --libs absent.a
expect_status 0 sizeprof new.so --libs . --libs libnew.a
strip new.so -o stripped.so
refused "neither symbols nor debug info" stripped.so --debug-file stripped.so
refused "is a saved report" old.jsonl --debug-file old.so
refused "--debug-file does not apply" libnew.a --debug-file new.so
