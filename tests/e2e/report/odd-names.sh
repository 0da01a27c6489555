#!/usr/bin/env bash
# Names that are not UTF-8 survive a report.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'const char table[4096] = {1};' | cc -c -x c - -o lib.o
objcopy --redefine-sym "table=$(printf 'ta\xff"\\\nble')" lib.o
cc -shared lib.o -o lib.so
sizeprof save lib.so -o report.jsonl
iconv -f UTF-8 -t UTF-8 report.jsonl >/dev/null
sizeprof lib.so --by symbol -n 0 --format csv >expected
sizeprof report.jsonl --by symbol -n 0 --format csv | cmp - expected
