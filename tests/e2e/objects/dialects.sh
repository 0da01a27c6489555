#!/usr/bin/env bash
# GNU, BSD and thin archives of the same members ship the same bytes, under the same names.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need llvm-ar
odd thin_archive
cp thin_archive/obj/alpha.o 'a member with a long name.o'
cp thin_archive/obj/beta.o beta.o
breakdown thin_archive/thin.a kind
expect_equal "$(row ship constants) $(row file constants)" "12288 0"
shipped=$(row ship)

for dialect in gnu bsd darwin; do
    llvm-ar "--format=$dialect" rc "$dialect.a" ./*.o
    breakdown "$dialect.a" object
    expect_equal "$(row ship)" "$shipped" "$dialect"
    expect_text out.json 'a member with a long name.o'
    expect_json out.json .warnings '[]'
done
ar rcT nested.a gnu.a
breakdown nested.a kind
expect_equal "$(row ship)" "$shipped" "a thin archive of an archive"

printf '!<arch>\n' >empty.a
breakdown empty.a kind
expect_equal "$(row file headers) $(row ship)" "8 0"
