#!/usr/bin/env bash
# A PDB gives each byte to the innermost function that was inlined there.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang lld-link
cat >calls.cc <<'C'
#define FILL(bytes) __asm__ volatile(".fill " #bytes ",1,0x90")
namespace ops {
template <class T> struct Add {
    static __forceinline void run() {
        FILL(100);
    }
};
__forceinline void outer() {
    FILL(20000);
    Add<float>::run();
    FILL(3000);
}
}
extern "C" __declspec(dllexport) void first() {
    FILL(8);
    ops::outer();
    FILL(400);
    ops::Add<float>::run();
}
// The linker folds it into the first.
extern "C" __declspec(dllexport) void twin() {
    FILL(8);
    ops::outer();
    FILL(400);
    ops::Add<float>::run();
}
C
for cpu in x86_64 aarch64; do
    clang --target=$cpu-pc-windows-msvc -O1 -ffunction-sections -g -gcodeview -c calls.cc -o calls.obj
    lld-link /dll /noentry /nodefaultlib /debug /opt:icf calls.obj /out:calls.dll
    breakdown calls.dll inline
    expect_equal "$(row ship ops::outer)" 23000 "outer on $cpu"
    expect_equal "$(row ship 'ops::Add<float>::run')" 200 "run on $cpu"
done
