#!/usr/bin/env bash
# An object with LLVM's compact relocations is refused: without its references, all of it would look unused.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need yaml2obj
yaml2obj -o compact.o <<'YAML'
--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64}
Sections:
  - {Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Content: e800000000}
  - {Name: .crel.text, Type: SHT_PROGBITS, ShType: 0x40000014, Info: 1, Content: 0c0f01047c}
Symbols:
  - {Name: callee, Binding: STB_GLOBAL}
YAML
expect_status 2 sizeprof compact.o
expect_text stderr "compact.o: its relocations are in LLVM's experimental CREL format"
