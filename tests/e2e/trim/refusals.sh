#!/usr/bin/env bash
# What cannot be trimmed safely is refused with its cause, and nothing is written.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >toy.c <<'C'
static int add(int x) { return x + 1; }
static int mul(int x) { return x * 3; }
static const struct { const char *name; int (*run)(int); } rows[] = {{"Add", add}, {"Mul", mul}};
int toy_run(int row, int x) { return rows[row].run ? rows[row].run(x) : *rows[row].name; }
C
cc -fPIC -c toy.c
cc -shared toy.o -o lib.so
cp "$TESTS/trim/rules.json" .
echo Add >ops.txt

refuses() { # TEXT FILE [FLAG...]
    expect_status 2 sizeprof trim "$2" --rules rules.json --model ops.txt -o out.so "${@:3}"
    expect_text stderr "$1"
    [ ! -e out.so ] || fail "$*: wrote a file"
}

refuses "not an ELF library or program. \`sizeprof reduce\`" toy.o
sizeprof save lib.so -o lib.report
refuses "saved report" lib.report
{ cat lib.so; echo payload; } >signed.so
refuses "appended" signed.so
refuses "--page-size takes 4096, 16384 or 65536" lib.so --page-size 1000
refuses "no effect with --keep-layout" lib.so --page-size 4096 --keep-layout
refuses "keeps every export" lib.so --api toy_run
refuses "Add, which is in a model" lib.so --drop Add
refuses "names none of its ops or modules" lib.so --drop WebGPU
refuses "--keep 'Mull'" lib.so --keep Mull

jq '.modules = [{name: "entry", mangled: "^toy_run$"}]' "$TESTS/trim/rules.json" >rules.json
refuses "--drop 'entry' cannot be proven safe" lib.so --drop entry
jq 'del(.registrations[0].empty_row)' "$TESTS/trim/rules.json" >rules.json
refuses 'no "empty_row"' lib.so
jq '.registrations[0].empty_row = "zero"' "$TESTS/trim/rules.json" >rules.json
refuses '"empty_row" must be' lib.so

# A table whose first row is a kernel has no placeholder, so its rows stay.
jq '.registrations[0].empty_row = "first"' "$TESTS/trim/rules.json" >rules.json
sizeprof trim lib.so --rules rules.json --model ops.txt -o same.so --format json >out.json
expect_json out.json '[.dropped_ops, .cleared_bytes]' '[[],0]'

cp "$TESTS/trim/rules.json" .
cp lib.so copy.so
expect_status 2 sizeprof trim lib.so --rules rules.json --model ops.txt -o lib.so
expect_text stderr "is an input"
cmp lib.so copy.so

sizeprof trim lib.so --rules rules.json --model ops.txt -o small.so --format json >out.json
expect_json out.json '[.dropped_ops, .verify_command]' '[["Mul"],"sizeprof verify lib.so small.so --model ops.txt"]'
sizeprof trim lib.so --rules rules.json --model ops.txt -o small.so --keep Mul --format json >out.json
expect_json out.json .dropped_ops '[]'

sizeprof trim lib.so --rules rules.json --model ops.txt -o small.so --keep Mul >out.txt
expect_text out.txt "Nothing could be cut"

# `verify` runs no program, so it is not suggested for one.
echo 'int toy_run(int, int); int main(int count, char **words) { return toy_run(count, **words); }' >main.c
cc main.c toy.o -o program
sizeprof trim program --rules rules.json --model ops.txt -o small --format json >out.json
expect_json out.json '[.dropped_ops, .verify_command]' '[["Mul"],null]'

echo Conv >ops.txt
expect_status 1 sizeprof trim lib.so --rules rules.json --model ops.txt -o out.so
expect_text stderr "lacks Conv"
[ ! -e out.so ] || fail "wrote a file for a model that cannot run"
