#!/usr/bin/env bash
# A PDB is found by its name, and used only if its GUID and age match.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang lld-link zip llvm-pdbutil
build() { # FOLDER BYTES FLAG...
    mkdir "$1"
    echo "static const char table[$2] = {1}; __declspec(dllexport) int api(int i) { return table[i]; }" >"$1/a.c"
    clang --target=x86_64-pc-windows-msvc -O1 -g -gcodeview -c "$1/a.c" -o "$1/a.obj"
    lld-link /dll /noentry /nodefaultlib /debug "/out:$1/ops.dll" "$1/a.obj" "${@:3}"
}
expect_names() { # INPUT FLAG...
    sizeprof "$@" --by symbol -n 0 --format json >out.json 2>stderr
    expect_equal "$(row ship table)" 3000 "the table of $*"
    expect_no_text stderr PDB
}
build built 3000
build other 5000
mkdir moved symbols
cp built/ops.dll moved/renamed.dll
expect_names built/ops.dll
expect_names moved/renamed.dll # Where the linker wrote it.
mv built/ops.pdb kept.pdb
expect_status 0 sizeprof moved/renamed.dll --by symbol
expect_text stderr "without its PDB, ops.pdb"
expect_names moved/renamed.dll --debug-file kept.pdb
for name in OPS.PDB renamed.pdb; do
    cp kept.pdb moved/$name
    expect_names moved/renamed.dll
    rm moved/$name
done

# A symbol server's layout: the GUID's digits, then the age.
key=$(llvm-pdbutil dump --summary kept.pdb | awk '$1 == "GUID:" { gsub(/[{}-]/, ""); print $2 }')1
expect_status 2 sizeprof built/ops.dll --debug-file symbols
expect_text stderr "has no ops.pdb"
mkdir -p "symbols/ops.pdb/$key" && cp kept.pdb "symbols/ops.pdb/$key/ops.pdb"
expect_names built/ops.dll --debug-file symbols

# In a package, it may be in any folder, and beside those of other builds.
zip -qr all.zip moved other/ops.pdb symbols
expect_names all.zip
expect_names all.zip --binary renamed.dll
expect_names 'all.zip!moved/renamed.dll'

expect_status 2 sizeprof built/ops.dll --debug-file other/ops.pdb
expect_text stderr "other/ops.pdb does not match"
cp other/ops.pdb built
breakdown built/ops.dll symbol 2>stderr
expect_text stderr "from another build"
expect_equal "$(row ship table)" 0

# The age comes right before the path.
at=$(grep -abo "$PWD/built/ops.pdb" built/ops.dll | cut -d: -f1)
cp built/ops.dll older.dll
printf '\7' | dd of=older.dll bs=1 seek=$((at - 4)) conv=notrunc status=none
expect_status 2 sizeprof older.dll --debug-file kept.pdb
expect_text stderr "does not match"

head -c 20000 kept.pdb >short.pdb
expect_status 2 sizeprof built/ops.dll --debug-file short.pdb
expect_text stderr "cut short"
expect_status 2 sizeprof built/ops.dll --debug-file built/a.obj
expect_text stderr "is not a PDB"
expect_status 2 sizeprof kept.pdb
expect_text stderr "name its DLL"
