#!/usr/bin/env bash
# CPython's DLL, which MSVC built with link-time code generation, against what llvm-pdbutil reads in its PDB.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need llvm-pdbutil
need_corpus python-3.11-windows/python311.dll
dll=$CORPUS/python-3.11-windows/python311.dll pdb=${dll%.dll}.pdb

breakdown "$dll" module
expect_between "$(row file '[no module]')" 0 $(($(row file) / 20)) "bytes without a module"
for module in Python Objects Modules Parser; do
    expect_between "$(row ship $module)" 200000 3000000 $module
done

llvm-pdbutil dump -symbols "$pdb" >symbols

# Each function that has its name and its address to itself has its size.
awk -F '`' '
    /S_[GL]PROC32 / { name = $2; getline; split($0, field, /addr = |, code size = /)
                      names[name]++; places[field[2]]++; place[name] = field[2]; size[name] = field[3] }
    END { for (name in names) if (names[name] == 1 && places[place[name]] == 1) print name, size[name] }' symbols |
    sort >expected
breakdown "$dll" symbol --filter kind=code
jq -r '.rows[] | "\(.name | split("(")[0]) \(.ship_bytes)"' out.json | sort >actual
expect_between "$(wc -l <expected)" 5000 20000 functions
expect_equal "$(comm -23 expected actual | head -5)" "" "functions of another size"

# Nothing is inlined into these, so they have all of their runs, but for those in folded copies.
breakdown "$dll" inline
for leaf in Py_INCREF PyType_HasFeature; do
    runs=$(awk -v leaf="($leaf)," '
        / addr = .*code size/ { is_first = !seen[$9]++ }
        /inlinee = / { counts = is_first && $4 == leaf; start = "" }
        counts && $2 == "code" && start == "" { start = $3 }
        counts && $5 $6 == "codeend" { printf "+%s-%s", $7, start; start = "" }' symbols)
    expect_equal "$(row ship $leaf)" $((runs)) "bytes of $leaf"
done

# An object's code is what it contributed, but for the alignment that follows.
{ llvm-pdbutil dump -modules "$pdb" && llvm-pdbutil dump -section-contribs "$pdb"; } | awk '
    /Mod [0-9]+ \|.*pythoncore.*obj`/ { count = split($0, path, /[\\`]/); object[$2 + 0] = path[count - 1] }
    /SC\[\.text\]/ && object[$5 + 0] { bytes[object[$5 + 0]] += $9 }
    END { for (name in bytes) print name, bytes[name] }' | sort >expected
breakdown "$dll" object --filter kind=code
jq -r '.rows[] | "\(.name) \(.ship_bytes)"' out.json | sort >actual
expect_between "$(wc -l <expected)" 150 300 objects
expect_equal "$(comm -23 expected actual | head -5)" "" "objects of another size"
