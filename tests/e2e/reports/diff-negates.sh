#!/usr/bin/env bash
# For seeded random libraries, diff A B is the negative of diff B A, row by row.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
RANDOM=20240229
for library in 0 1 2 3; do
    for file in 0 1 2; do
        for symbol in {0..11}; do
            case $((RANDOM % 5)) in
            0) echo "const char s${file}_${symbol}[$((1 + RANDOM % 4 * 100))] = {1};" ;;
            1) echo "char s${file}_${symbol}[$((1 + RANDOM % 900))];" ;;
            2) echo "const char *s${file}_$symbol = \"$RANDOM\";" ;;
            3) echo "void s${file}_$symbol(void) { __asm__(\".fill $((RANDOM % 300))\"); }" ;;
            esac
        done >"f$((file + library % 2))-$file.c"
    done
    cc -g -shared -fPIC -o $library.so f*.c
    rm f*.c
done
for pair in 0,1 1,2 0,3; do
    a=${pair%,*}.so b=${pair#*,}.so
    for view in symbol 'kind,symbol -n 3' 'source,section,symbol' 'section,kind -n 1'; do
        read -ra flags <<<"$view"
        sizeprof diff "$a" "$b" --by "${flags[@]}" --format json >out.json
        sizeprof diff "$b" "$a" --by "${flags[@]}" --format json >back.json
        expect_equal "$(jq -c '[recurse(.rows[]?) | [.name, .file_bytes, .ship_bytes, .vm_bytes, .old, .new]]' out.json)" \
            "$(jq -c '[recurse(.rows[]?) | [.name, 0 - .file_bytes, 0 - .ship_bytes, 0 - .vm_bytes, .new, .old]]' back.json)" "$view"
        expect_json out.json '[recurse(.rows[]?) | select(.rows) | .file_bytes == ([.rows[].file_bytes] | add)] | all' true
        expect_json out.json .file_bytes $(($(wc -c <"$b") - $(wc -c <"$a")))
    done
done
