#!/usr/bin/env bash
# Objects that hold only compiler IR have an unknown linked size, and the IR beside machine code never
# ships.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

odd lto_archive coff_library
# An object from MSVC's /GL: the header of an anonymous object with that class ID, and then its own format.
{
    printf '\0\0\xff\xff\1\0\x64\x86\0\0\0\0\x38\xfe\xb3\x0c\xa5\xd9\xab\x4d\xac\x9b\xd6\xb6\x22\x26\x53\xc2'
    head -c 3972 /dev/zero
} >gl.obj
ar rcS gl.lib gl.obj
for file in lto_archive/bitcode.a lto_archive/gcc-slim.a coff_library/lto.lib gl.lib; do
    breakdown "$file" kind
    expect_between "$(row file compiler-ir)" 4000 20000 "IR in $file"
    expect_json out.json '.warnings | any(test("linked size is unknown"))' true
done
expect_equal "$(row file compiler-ir)" 4000

breakdown lto_archive/gcc-fat.a kind
expect_equal "$(row ship constants) $(row ship compiler-ir)" "12288 0"
expect_between "$(row file compiler-ir)" 1000 20000
expect_json out.json .warnings '[]'
