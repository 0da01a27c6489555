#!/usr/bin/env bash
# Whatever a symbol is called, it stays text in every format.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
need xmllint iconv
# shellcheck disable=SC2016 # The backquotes are part of a name.
names=('</script><b>' '=cmd()' 'a|b' 'say "hi", ok' $'two\nlines' $'\e[31mred' $'bad\xff\xfe' '[x](http://y) `z` *w*' $'\u202eflip' ']]>&')
renames=()
for index in "${!names[@]}"; do
    echo "const char placeholder_${index}_$(printf 'x%.0s' {1..30})[$((1000 + index))] = {1};"
done | cc -c -x c -o plain.o -
for index in "${!names[@]}"; do
    printf -v old 'placeholder_%s_%s' "$index" "$(printf 'x%.0s' {1..30})"
    renames+=(--redefine-sym "$old=${names[index]}")
done
objcopy "${renames[@]}" plain.o odd.o
cc -shared -o odd.so odd.o
cc -shared -o plain.so plain.o
echo '{"budgets": [{"max": 1}, {"symbol": "*", "max": 1000}]}' >budget.json

is_text() { # FILE
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null || fail "$1 is not UTF-8"
    if grep -qP '[\x00-\x09\x0b-\x1f\x7f]' "$1"; then fail "$1 has control characters"; fi
}
for command in "odd.so --by symbol -n 0" "diff plain.so odd.so --by symbol -n 0" "check odd.so --budget budget.json"; do
    read -ra words <<<"$command"
    for format in table json csv markdown; do
        sizeprof "${words[@]}" --format $format >out.$format || [ "${words[0]}" = check ]
        is_text out.$format
    done
    expect_text out.table 'two\x0alines'
    expect_text out.table '\xe2\x80\xaeflip'
    expect_json out.json '[.. | .name? // empty | ltrimstr("symbol=")] | contains(["two\nlines", "say \"hi\", ok", "bad\ufffd"])' true
    if grep -qE '(^|,)"?=' out.csv; then fail "a formula in CSV"; fi
    expect_text out.csv 'say ""hi"", ok"'
    if grep -qE '<|://|[^\\][`[]' out.markdown; then fail "markup in $(cat out.markdown)"; fi
    expect_equal "$(grep '^|' out.markdown | sed 's/\\.//g' | tr -cd '|\n' | sort -u | wc -l)" 1 "numbers of cells"
done
expect_status 1 sizeprof check odd.so --budget budget.json -o out.xml
is_text out.xml
is_text stderr
expect_equal "$(xmllint --xpath 'count(//testcase[@name="symbol=</script><b>" or @name="symbol=]]>&"])' out.xml)" 2
