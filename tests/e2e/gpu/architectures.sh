#!/usr/bin/env bash
# A CUDA fat binary's bytes go to their GPU architectures, in each format, and advice names them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld lld-link llvm-ar llvm-strip
# The headers are as fatbinary 13.0 writes them; slow/gpu/nvcc.sh checks against that where it is installed.
cat >fat.inc <<'S'
.macro entry kind, arch, flags, header, payload
    .short \kind, 0x101; .long \header; .quad \payload; .long 0, 0, 0x10008, \arch, 0, 0; .quad \flags
    .fill \header - 48 + \payload, 1, 7
.endm
.macro fat size
    .balign 8; .long 0xba55ed50; .short 1, 16; .quad \size
.endm
.globl first, second
first: fat 2f - 1f
1:  entry 2, 75, 0x11, 64, 4000
    entry 2, 90, 0x108011, 64, 6000 # Compressed, and for that architecture alone.
    entry 1, 90, 0x8011, 80, 1000
2:  .fill 24
second: fat 2f - 1f
1:  entry 2, 75, 0x11, 64, 800
    entry 2, 100, 0x200011, 112, 2000
2:
S
printf '.section .nv_fatbin, "a"\n.include "fat.inc"\n' >elf.s
printf '.section .nv_fatb, "dr"\n.include "fat.inc"\n' >coff.s
clang --target=x86_64-linux-gnu -c elf.s
clang --target=x86_64-pc-windows-msvc -c coff.s -o coff.obj
ld.lld -shared elf.o -o gpu.so
llvm-strip gpu.so -o stripped.so
llvm-ar rc gpu.a elf.o
lld-link /dll /noentry /nodefaultlib /export:first,DATA coff.obj /out:gpu.dll
sizeprof save gpu.so -o saved.json
for file in elf.o coff.obj gpu.a gpu.so stripped.so gpu.dll saved.json; do
    if [ $file = saved.json ]; then sizeprof $file --by arch -n 0 --format json >out.json; else breakdown $file arch 2>/dev/null; fi
    expect_json out.json '[.rows[] | select(.name != "x86-64") | "\(.name)=\(.ship_bytes)"] | sort | join(" ")' \
        "compute_90=1080 sm_100f=2112 sm_75=4928 sm_90a=6064"
    sizeprof advise $file --format json >advice.json 2>/dev/null
    expect_json advice.json '.advice[] | select(.id == "cuda-archs") | "\(.saves_bytes) \(.cmake)"' \
        "$((1080 + 2112 + 4928)) -DCMAKE_CUDA_ARCHITECTURES=90a-real"
done
sizeprof gpu.so --by arch >table.txt
expect_text table.txt sm_75
sizeprof gpu.so >overview.txt
expect_text overview.txt "GPU code"
breakdown gpu.so section
expect_equal "$(row ship .nv_fatbin)" $((1080 + 2112 + 4928 + 6064 + 2 * 16 + 24))

# Among other data they may have any alignment and a name of their own, and a header alone is not believed.
cat elf.s - >embedded.s <<'S'
.section .rodata
    fat 200
    .fill 201, 1, 1
.type kernels, @object
kernels: .long 0xba55ed50; .short 1, 16; .quad 564
    entry 1, 86, 0x11, 64, 500
.size kernels, . - kernels
S
clang --target=x86_64-linux-gnu -c embedded.s
ld.lld -shared embedded.o -o embedded.so
for file in embedded.o embedded.so; do
    breakdown $file arch,symbol 2>stderr
    expect_equal "$(row ship compute_86 kernels)" 564
    expect_equal "$(grep -c damaged stderr)" 0
    # That PTX is all that its kernels have, so it stays.
    sizeprof advise $file --format json >advice.json 2>/dev/null
    expect_json advice.json '.advice[] | select(.id == "cuda-archs").saves_bytes' $((1080 + 2112 + 4928))
done

sed -i 's/entry 2, 100, 0x200011, 112, 2000/.fill 2112, 1, 0xff/' fat.inc
clang --target=x86_64-linux-gnu -c elf.s
breakdown elf.o arch 2>stderr
expect_text stderr "CUDA fat binary is damaged"
expect_equal "$(row ship sm_75)" 4928
