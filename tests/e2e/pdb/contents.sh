#!/usr/bin/env bash
# A PDB gives names, sizes, objects, libraries and sources, on each CPU.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang lld-link llvm-lib llvm-pdbutil
mkdir kernels app
cat >kernels/conv.cc <<'C'
namespace ops {
struct plan { int steps[250]; };
extern const char weights[4099] = {1};
static plan hidden = {{1}};
template <class T> __attribute__((noinline)) static T inner(T x) { __asm__ volatile(".fill 2000,1,0"); return x; }
int conv(int i) { return weights[i] + hidden.steps[i]++ + (int)inner<float>((float)i) + "some text of its own"[i]; }
int twin(int i) { return i * 54321; }
}
C
cat >app/main.cc <<'C'
namespace ops { int conv(int), twin(int); }
extern "C" {
__attribute__((used)) int _fltused;
int counts[300];
__attribute__((noinline)) int first(int i) { return i * 54321; }
__declspec(dllexport) int api(int i) { return ops::conv(i) + ops::twin(i) + first(i) + counts[i]++; }
}
static volatile int started;
static int start() { return started++; }
static int starter = start();
C
build() { # CPU FLAG...
    for unit in kernels/conv app/main; do
        clang "--target=$1-pc-windows-msvc" -O1 -g -gcodeview -ffunction-sections "${@:2}" -c $unit.cc -o ${unit#*/}.obj
    done
    llvm-lib /out:ops.lib conv.obj
    lld-link /dll /noentry /nodefaultlib /safeseh:no /debug /opt:ref,icf /merge:.CRT=.rdata /out:app.dll main.obj ops.lib
}
for cpu in i686 aarch64 x86_64; do
    build $cpu
    breakdown app.dll module,object,source,symbol,kind
    expect_json out.json '[.warnings[]? | select(test("PDB|stripped"))]' '[]'
    conv=(ops.lib 'ops.lib(conv.obj)' kernels/conv.cc)
    if grep -q 'stay mangled' out.json; then skip "built without LLVM's demangler"; fi
    expect_equal "$(row ship "${conv[@]}" ops::weights constants)" 4099 "$cpu: a public array"
    expect_equal "$(row ship "${conv[@]}" ops::hidden data)" 1000 "$cpu: a static structure"
    expect_equal "$(row ship "${conv[@]}" 'ops::conv(int)' constants)" 21 "$cpu: a string"
    expect_equal "$(row vm app main.obj app/main.cc counts data)" 1200 "$cpu: zero-filled memory"
    size=$(llvm-pdbutil dump -symbols app.pdb | sed -n '/PROC32.*inner<float>/{n;s/.*code size = //p}')
    expect_equal "$(row ship "${conv[@]}" 'ops::inner<float>' code)" "$size" "$cpu: a static function"
    expect_between "$(row ship app main.obj app/main.cc first code)" 4 16 "$cpu: a folded function"
done

breakdown app.dll namespace,template,type,kind 2>/dev/null
expect_equal "$(row ship ops 'ops::inner<>' float32 code)" "$size"
sizeprof why app.dll 'symbol=ops::inner' >why.txt
expect_text why.txt 'ops::conv(int)'
sizeprof why app.dll symbol=started >why.txt
expect_text why.txt initializer

sizeprof save app.dll -o app.json
rm app.pdb
breakdown app.json object,symbol,kind --filter kind=constants
expect_equal "$(row ship 'ops.lib(conv.obj)' ops::weights constants)" 4099 "in a saved report"

# Link-time optimization merges the objects, but each function still has its lines.
build x86_64 -flto
breakdown app.dll source,symbol,kind 2>/dev/null
expect_between "$(row ship kernels/conv.cc 'ops::inner<float>' code)" 2000 2016
