#!/usr/bin/env bash
# Each slice of a fat file is read as its thin file is, and every answer adds the slices up.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/fat.sh
. "$TESTS/platforms/fat.sh"
rows() { sizeprof "$@" --by op,module,symbol,section,kind -n 0 --format json 2>/dev/null | jq .rows; }
for type in dylib a; do
    cmp <(rows fat.$type --filter arch=x86-64) <(rows x86_64.$type)
    cmp <(rows fat.$type --filter arch=aarch64) <(rows arm64.$type)
done
sizeprof fat.a >overview
expect_text overview 'on disk. A link takes the part for one CPU:'
breakdown fat.dylib op,symbol,kind
expect_equal "$(row file Conv Conv_table constants) $(row file Neon Neon_table constants)" "8192 2048"
expect_status 0 sizeprof fat.dylib
expect_text stdout 'with 3 ops'

adds_up() { # JQ_FILTER COMMAND [ARGUMENT...]
    local file values=()
    for file in x86_64 arm64 fat; do
        values+=("$(sizeprof ${2:+"$2"} $file.dylib "${@:3}" --format json 2>/dev/null | jq "$1")")
    done
    expect_between "${values[0]}" 1 1000000 "$1 of one slice"
    expect_equal "${values[2]}" $((values[0] + values[1])) "$1"
}
echo Relu >ops.txt
adds_up .retained_ship_bytes why op=Conv
adds_up .droppable_ship_bytes "" --model ops.txt
adds_up '.rows[] | select(.name == "Conv").needs_ship_bytes' "" --by op
adds_up .predicted_ship_bytes reduce --model ops.txt -o plan
adds_up .predicted_ship_bytes reduce --api 'infer_*' -o plan

# A name need only be in one slice, but a model must run on all.
expect_status 0 sizeprof why fat.dylib op=Neon
echo '{"budgets": [{"op": "Neon", "max": 2047}]}' | expect_status 1 sizeprof check fat.dylib --budget -
echo Neon | expect_status 1 sizeprof reduce fat.dylib --model - -o plan
expect_text stderr x86-64
sizeprof diff arm64.dylib fat.dylib --by op,symbol,kind --format json >out.json
expect_equal "$(row file Conv Conv_table constants) $(row file Neon)" "4096 0"

# That one slice is stripped says nothing of the other.
llvm-strip x86_64.dylib
llvm-lipo -create x86_64.dylib arm64.dylib -output mixed.dylib
cmp <(rows mixed.dylib --filter arch=aarch64) <(rows arm64.dylib)
expect_status 0 sizeprof mixed.dylib --by op --format json
expect_text stderr 'mixed.dylib (x86-64): '
expect_json stdout .confidence.op unknown
echo '{"budgets": [{"op": "Conv", "max": 5000}]}' | expect_status 2 sizeprof check mixed.dylib --budget -
echo '{"budgets": [{"arch": "aarch64", "op": "Conv", "max": 5000}]}' |
    expect_status 0 sizeprof check mixed.dylib --budget -
expect_status 2 sizeprof diff fat.dylib mixed.dylib --by op
expect_status 0 sizeprof diff fat.dylib mixed.dylib --by op --filter 'arch!=x86-64'

echo trailing >>fat.dylib
breakdown fat.dylib arch,section,kind
expect_equal "$(row file '[no arch]' '[fat header]' headers) $(row file '[no arch]' '[outside any section]')" "48 9"
sizeprof save fat.dylib -o fat.jsonl
cmp <(rows fat.jsonl) <(rows fat.dylib)

echo 'const char unused[8192] = {1};' >>ops.c
for arch in x86_64 arm64; do macho_library $arch $arch ops.c; done
llvm-lipo -create x86_64.dylib arm64.dylib -output fat.dylib
# No device gets both slices, so advice is for one of them.
saving() { sizeprof advise "$1" --format json | jq '.advice[] | select(.id == "gc-sections").saves_bytes'; }
expect_equal "$(saving fat.dylib)" "$(saving arm64.dylib)"
