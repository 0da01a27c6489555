#!/usr/bin/env bash
# Code that profile-guided optimization has moved out of a function still counts for it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang lld-link llvm-pdbutil

# Only MSVC writes S_SEPCODE, and lld-link drops it. So it is linked as an S_BLOCK32, and renamed in the PDB.
cat >split.s <<'S'
    .text
    .globl hot, other
hot: .fill 95, 1, 0x90; jmp .Lcold
    .balign 16
other: .fill 199, 1, 0x90; ret
    .balign 16
.Lcold: .fill 2999, 1, 0x90; ret

.macro function name, size
    .short 2f - 1f
1:  .short 0x1110; .long 0, 0, 0, \size, 0, 0, 0; .secrel32 \name; .secidx \name; .byte 0; .asciz "\name"
    .balign 4, 0
2:
.endm
    .section .debug$S, "dr"
    .long 4, 0xf1, 4f - 3f
3:  function hot, 100
    .short 2, 6
    .short 30, 0x1103; .long 0, 0, 3000, 0; .secrel32 .Lcold; .secrel32 hot; .secidx .Lcold; .secidx hot
    .short 2, 6
    function other, 200
    .short 2, 6
4:
S
clang --target=x86_64-pc-windows-msvc -c split.s -o split.obj
lld-link /dll /noentry /nodefaultlib /debug /export:hot /export:other split.obj /out:split.dll
offset=$(LC_ALL=C grep -obUaP '\x1e\x00\x03\x11' split.pdb | cut -d: -f1)
printf '\x32' | dd of=split.pdb bs=1 seek=$((offset + 2)) conv=notrunc status=none
llvm-pdbutil dump -symbols split.pdb >symbols.txt
expect_text symbols.txt S_SEPCODE

breakdown split.dll symbol,kind
expect_equal "$(row ship hot code)" 3100 "a function with its cold part"
expect_equal "$(row ship other code)" 200 "the function before the cold part"
