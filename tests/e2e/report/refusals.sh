#!/usr/bin/env bash
# A report that is newer, cut short or damaged is refused by name; one saved on Windows is read.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'const char table[4096] = {1};' | cc -shared -x c - -o lib.so
sizeprof save lib.so -o good.jsonl
refused() { # CAUSE
    expect_status 2 sizeprof bad.jsonl
    expect_text stderr "bad.jsonl: "
    expect_text stderr "$1"
}
sed '1s/"sizeprof_report":2/"sizeprof_report":3/' good.jsonl >bad.jsonl && refused 'format 3, which is newer'
head -n -1 good.jsonl >bad.jsonl && refused 'cut short'
head -c 900 good.jsonl >bad.jsonl && refused 'cut short'
head -c 30 good.jsonl >bad.jsonl && refused 'cut short'
sed 3d good.jsonl >bad.jsonl && refused damaged
sed 's/"to":"[0-9]*/"to":"999999/' good.jsonl >bad.jsonl && refused 'bad "to"'
sed 's/"bytes":"/&1/' good.jsonl >bad.jsonl && refused 'do not add up'
jq . good.jsonl >bad.jsonl && refused reformatted

{ printf '\xef\xbb\xbf' && sed 's/$/\r\n/' good.jsonl; } >windows.jsonl
sizeprof save windows.jsonl -o again.jsonl
cmp good.jsonl again.jsonl
expect_status 2 sizeprof save lib.so -o lib.so
expect_text stderr 'will not be overwritten'
chmod 600 again.jsonl
sizeprof save lib.so -o again.jsonl
expect_equal "$(stat -c %a again.jsonl)" 600 "the mode of a replaced file"
