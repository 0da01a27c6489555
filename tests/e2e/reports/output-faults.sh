#!/usr/bin/env bash
# No failure to write leaves half a file or damages an older one, and -o spares the inputs.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
toy lib.so
cp lib.so copy.so
ln -s lib.so link.so
echo '{"budgets": [{"max": "1 MB"}]}' >budget.json
expect_refusal "is an input" sizeprof lib.so -o lib.so
expect_refusal "is an input" sizeprof diff copy.so lib.so -o link.so
expect_refusal "is an input" sizeprof check lib.so --budget budget.json -o budget.json
expect_refusal "is an input" sizeprof check lib.so --init --force -o lib.so
cmp lib.so copy.so
expect_refusal "no/folder/out.json: cannot write" sizeprof lib.so -o no/folder/out.json
expect_refusal "No space left" bash -c 'sizeprof lib.so >/dev/full'
expect_refusal "No space left" bash -c 'sizeprof --help >/dev/full'

# A limit on file size stands in for a disk that fills up.
mkdir out
echo older >out/sizes.json
expect_refusal "cannot write" bash -c 'ulimit -f 1; sizeprof lib.so --by symbol,kind -o out/sizes.json'
expect_equal "$(ls -A out) $(cat out/sizes.json)" "sizes.json older"

big=("$BUILD/bin/sizeprof" --by "symbol,kind" --format json)
{ sizeprof "${big[@]}" 2>stderr || true; } | head -c 1 >/dev/null
expect_between "$(wc -l <stderr)" 0 1 "lines about a closed pipe"

sizeprof "${big[@]}" >whole.json
for delay in 0.005 0.01 0.02 0.03 0.05 0.08 0.12; do
    echo older >out/sizes.json
    timeout -s INT $delay sizeprof "${big[@]}" -o out/sizes.json || true
    expect_equal "$(ls -A out)" sizes.json "files after Ctrl-C"
    cmp -s whole.json out/sizes.json || expect_equal "$(cat out/sizes.json)" older "the file after Ctrl-C"
done
