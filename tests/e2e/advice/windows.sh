#!/usr/bin/env bash
# The advice for a Windows static library, each piece against a rebuild.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need clang llvm-lib lld-link llvm-objcopy
library() { # NAME FLAG...
    for unit in one two three; do
        clang --target=x86_64-pc-windows-msvc -std=c++17 -Os -ffunction-sections -DUNIT=$unit -DRANKS=2 "${@:2}" \
            -c "$TESTS/objects/templates.cpp" -o $unit.obj
    done
    llvm-lib "/out:$1.lib" one.obj two.obj three.obj
}
library z7 -g -gcodeview
advise z7.lib
# Clang cannot write types to a PDB, so take them out as /Zi would.
llvm-objcopy "--remove-section=.debug\$T" z7.lib zi.lib
expect_saving pdb-types z7.lib zi.lib

advise z7.lib
library plain
expect_saving no-codeview z7.lib plain.lib

library lto -flto
advise lto.lib
[[ $(advised compiler-ir how) == *"-flto"* ]] || fail "no advice on compiler IR"
expect_equal "$(advised compiler-ir saves_bytes)" ""

repeat 40 'int twin_@(int x) { __asm__ volatile(".fill 500,1,0x90"); return x; }' >twins.c
clang --target=x86_64-pc-windows-msvc -O1 -c twins.c -o shared.obj
advise shared.obj
expect_equal "$(advised opt-ref-icf compile) $(advised opt-ref-icf saves_bytes)" "/Gy /Gw "
clang --target=x86_64-pc-windows-msvc -O1 -ffunction-sections -c twins.c -o twins.obj
advise twins.obj
read -ra exports <<<"$(repeat 40 /include:twin_@ | xargs)"
lld-link /dll /noentry /nodefaultlib twins.obj "${exports[@]}" /opt:noref,noicf /out:apart.dll
lld-link /dll /noentry /nodefaultlib twins.obj "${exports[@]}" "$(advised opt-ref-icf link)" /out:folded.dll
expect_bytes "$(advised opt-ref-icf saves_bytes)" $(($(wc -c <apart.dll) - $(wc -c <folded.dll))) opt-ref-icf
