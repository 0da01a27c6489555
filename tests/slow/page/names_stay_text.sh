#!/usr/bin/env bash
# Names that look like markup stay text, in a breakdown and in any other command's table.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"

echo 'char a[900] = {1}, b[800] = {1};' | cc -shared -fPIC -x c -o plain.so -
objcopy --redefine-sym 'a=</script><b>bold<!--' --redefine-sym b=$'"\e[31m\xff\n' plain.so '<i>.so'
sizeprof '<i>.so' --by symbol --format html >page.html
browse shows page.html 'h1, tbody .label' >shown
expect_text shown '<i>.so'
expect_text shown '</script><b>bold<!--'
expect_text shown '"\x1b[31m\xff\x0a'

printf '7767517\n1 1\n<img/src=x> in 0 1 data\n' >model.param
sizeprof ops model.param --format html >page.html
expect_equal "$(browse shows page.html 'tbody td:first-child')" '<img/src=x>'
