#!/usr/bin/env bash
# An MSVC-style map gives a PE file its names and its libraries.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

odd pe_image
cd pe_image
rm pdb.pdb
breakdown pdb.exe object,symbol,kind --map pdb.map
expect_equal "$(row ship alpha.o alpha_table constants)" 4096
expect_equal "$(row ship beta.o beta_table constants)" 8192
expect_between "$(row ship beta.o beta_rare code)" 4 32
expect_no_text out.json "is stripped"

llvm-lib /out:ops.lib alpha.o beta.o
lld-link /entry:main /subsystem:console /nodefaultlib /timestamp:7 /map:lib.map /out:lib.exe main.o ops.lib
breakdown lib.exe module,kind --map lib.map
expect_equal "$(row ship ops.lib constants)" 12288

expect_status 2 sizeprof pdb.exe --map lib.map
expect_text stderr "its timestamp is 00000007"

x86_64-w64-mingw32-gcc -O2 -g -c alpha.c beta.c
x86_64-w64-mingw32-ar rc libops.a alpha.o beta.o
x86_64-w64-mingw32-gcc -O2 main.c libops.a -o mingw.exe -Wl,-Map=mingw.map
breakdown mingw.exe module,source,symbol,kind --map mingw.map
expect_equal "$(row ship libops.a alpha.c alpha_table constants)" 4096

# The word before a vtable has a symbol of its own, and folded functions stay with one object.
cat >shapes.cc <<'C'
struct shape { virtual int area(int); virtual int edges(int); virtual int faces(int); };
int shape::area(int x) { return x * 12345 + 9; }
int shape::edges(int x) { return x + 1; }
int shape::faces(int x) { return x + 2; }
int twin(int);
extern "C" __declspec(dllexport) int api(int i) { shape s; shape *volatile p = &s; return p->area(i) + twin(i); }
void *type_info_vtable asm("??_7type_info@@6B@");
C
echo 'int twin(int x) { return x * 54321; } int other(int x) { return x * 54321; }' >twin.cc
clang++ --target=x86_64-windows-msvc -O1 -fno-exceptions -ffunction-sections -c shapes.cc twin.cc
lld-link /dll /noentry /nodefaultlib /opt:icf '/include:?other@@YAHH@Z' /map:shapes.map /out:shapes.dll twin.o shapes.o
breakdown shapes.dll object,symbol,kind --map shapes.map
expect_json out.json '[.rows[] | select(.name == "shapes.o").rows[] | select(.name | test("^const shape::.vftable|^\\?\\?_7shape"))
    | .rows[] | select(.name == "constants").ship_bytes]' '[24]'
expect_json out.json '[.rows[] | select(.name == "twin.o").rows[].rows[] | select(.name == "code").ship_bytes]' '[7]'
