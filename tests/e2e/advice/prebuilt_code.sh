#!/usr/bin/env bash
# A static program is promised nothing from its C library, which no flag of its own reaches.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

{
    echo '#include <math.h>'
    echo '#include <stdio.h>'
    repeat 100 'int unused_@(int x) { __asm__ volatile(".fill 400,1,0x90"); return x + 1000@; }'
    echo 'const char unused_table[20000] = {1};'
    echo 'int main(int count, char **words) { return printf("%f", pow(1.5, count) + sin(count)) < 0; }'
} >main.c
build=(gcc -O1 -static main.c -lm)
"${build[@]}" -ffunction-sections -fdata-sections -Wl,--gc-sections -o collected
strip collected -o stripped
for file in collected stripped; do
    advise $file
    expect_json advice.json '[.advice[].id] - ["strip", "page-padding"]' '[]'
done

# Here the C library is collected already, and the program's own code is one section. Had that code come
# in a vendor's archive the file would be the same, so the advice has no number.
"${build[@]}" -Wl,--gc-sections -o whole
advise whole
expect_equal "$(advised gc-sections compile)" "-ffunction-sections -fdata-sections"
expect_equal "$(advised gc-sections link)$(advised gc-sections saves_bytes)" ""
