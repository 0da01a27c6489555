#!/usr/bin/env bash
# Bad usage exits with 2 and one line that suggests what was meant; every command has help.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
toy lib.so
expect_refusal "did you mean 'diff'" sizeprof dif lib.so lib.so
expect_refusal "did you mean '--format'" sizeprof lib.so --fromat json
expect_refusal "did you mean 'json'" sizeprof lib.so --format jsno
expect_refusal "did you mean 'symbol'" sizeprof lib.so --by op,symbols
expect_refusal "did you mean 'source'" sizeprof lib.so -d compileunits
expect_refusal "did you mean 'module'" sizeprof lib.so --filter modul=x
expect_refusal "DIM=GLOB" sizeprof lib.so --filter Conv
expect_refusal "given twice" sizeprof lib.so --by op,op
expect_refusal "not a whole number" sizeprof lib.so -n -3
expect_refusal "--jobs" sizeprof lib.so --jobs 0
expect_refusal "needs a value" sizeprof lib.so --by
expect_refusal "unknown format" sizeprof lib.so --format junit
expect_refusal "usage: sizeprof diff OLD NEW" sizeprof diff lib.so
expect_refusal "unexpected argument" sizeprof diff lib.so lib.so lib.so
expect_refusal "before the flags" sizeprof --format json diff lib.so lib.so
expect_refusal "usage: sizeprof FILE" sizeprof
expect_refusal 'no\x0asuch.so: No such file' sizeprof $'no\nsuch.so'

cp lib.so ./-odd.so
expect_equal "$(sizeprof -n2 --by=kind -j1 -- -odd.so)" "$(sizeprof lib.so --by kind -n 2)"

sizeprof --help >help
commands=$(sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p' help)
expect_between "$(wc -w <<<"$commands")" 4 20 commands
for command in $commands ""; do
    sizeprof ${command:+"$command"} --help >help
    grep -A9 '^Examples:' help | grep -q "^  sizeprof $command" || fail "'$command' has no example"
    expect_text "$ROOT/docs/commands.md" "sizeprof $command"
done
sizeprof --version >version
grep -qE '^sizeprof [0-9]+\.[0-9]+\.[0-9]+$' version
grep -qE '^libdwarf [0-9]' version
