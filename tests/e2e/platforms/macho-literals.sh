#!/usr/bin/env bash
# A string that has a symbol ends at its NUL, though the literals after it have none.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld
cat >a.s <<'END'
.globl _both
_both: leaq _named(%rip), %rax
       leaq L_other(%rip), %rdx
       ret
.cstring
_named: .asciz "twelve bytes"
L_other: .fill 5000, 1, 'x'
         .byte 0
.subsections_via_symbols
END
clang --target=x86_64-apple-macos11 -c a.s
ld.lld -flavor darwin -arch x86_64 -platform_version macos 11 11 -dylib a.o -o a.dylib
breakdown a.dylib section,symbol
expect_json out.json '.rows[] | select(.name | endswith("cstring")).rows[] | select(.name == "named").file_bytes' 13
