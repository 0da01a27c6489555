# shellcheck shell=bash
# Code that a function runs on into is alive, though a .L label gives it a symbol in Mach-O.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang
linker=$(compgen -c ld64.lld | sort | head -1)
[ -n "$linker" ] || skip "ld64.lld is not installed"
cat >kernel.s <<'S'
.globl _kernel
_kernel:
    xor %eax, %eax
.LLoop:
    .rept 1000
    lea 1(%rax), %eax
    .endr
    ret
unused:
    .rept 500
    lea 2(%rax), %eax
    .endr
    ret
S
clang --target=x86_64-apple-macos11 -c kernel.s
"$linker" -dylib -arch x86_64 -platform_version macos 11 11 kernel.o -o kernel.dylib
breakdown kernel.dylib op,kind 2>stderr
expect_equal "$(row ship '[unreachable]' code)" 1501
