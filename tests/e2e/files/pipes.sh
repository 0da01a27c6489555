#!/usr/bin/env bash
# Whatever the user names may be a pipe or -, and a report may be packed with gzip.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'int f(void) { return 1; }' | cc -shared -fPIC -x c - -o a.so -Wl,-Map=a.map
answer() { sizeprof "$@" --by object,symbol --format csv 2>/dev/null; }
answer a.so >expected
sizeprof save a.so -o - | gzip >piped.gz
sizeprof save a.so -o saved.jsonl.gz
cmp <(zcat piped.gz) <(zcat saved.jsonl.gz)
{ zcat piped.gz | head -n 2 | gzip && zcat piped.gz | tail -n +3 | gzip; } >members.gz
mkfifo named
cat a.so >named &
for input in named piped.gz saved.jsonl.gz members.gz; do
    answer "$input" | cmp - expected
done
answer <(cat piped.gz) | cmp - expected
answer - <a.so | cmp - expected
zcat piped.gz | answer - | cmp - expected
answer a.so --map <(cat a.map) | cmp - <(answer a.so --map a.map)
echo '{"budgets": [{"max": 1}]}' | expect_status 1 sizeprof check a.so --budget -
echo Conv,Relu | sizeprof ops /dev/stdin --format json >out.json
expect_json out.json '[.ops[].op]' '["Conv","Relu"]'
# The rules are read for each of the two files.
expect_status 0 sizeprof diff piped.gz a.so --rules <(echo '{"name": "mine"}')

head -c -20 piped.gz >cut.gz
expect_status 2 sizeprof cut.gz
expect_text stderr 'cut.gz: is a damaged gzip file'
gzip -k a.so
expect_status 2 sizeprof a.so.gz
expect_text stderr 'is compressed with gzip'
true | expect_status 2 sizeprof -
expect_text stderr 'nothing was written'
