#include "analyzer/formats/objects/elf_addends.h"

static uint8_t width_of(const sp_elf_relocated *section, unsigned type) {
    if (type == 0) // R_*_NONE, which only keeps its symbol alive.
        return 0;
    switch (section->header->e_machine) {
    case EM_X86_64:
        return type == R_X86_64_64 || type == R_X86_64_PC64 || type == R_X86_64_GOTOFF64 ? 8 : 4;
    case EM_AARCH64:
        return type == R_AARCH64_ABS64 || type == R_AARCH64_PREL64 ? 8 : 4;
    default:
        if (section->kind == SP_KIND_CODE || section->kind == SP_KIND_UNWIND)
            return 4;
        return section->header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    }
}

static int64_t addend_in_place(const sp_elf_relocated *section, unsigned type,
                               const sp_object_relocation *relocation) {
    unsigned machine = section->header->e_machine;
    // ARM's code holds whole words in its literal pools. Instructions with scattered addends are left alone.
    bool is_word =
        section->kind != SP_KIND_CODE || machine == EM_386 ||
        (machine == EM_ARM && (type == R_ARM_ABS32 || type == R_ARM_REL32 || type == R_ARM_GOTOFF));
    if (!is_word || relocation->width == 0)
        return 0;
    sp_cursor field = sp_cursor_slice(&section->contents, relocation->offset, relocation->width);
    unsigned bits = machine == EM_ARM && type == R_ARM_PREL31 ? 31 : 8U * relocation->width;
    return (int64_t)sp_sign_extend(sp_cursor_uint(&field, relocation->width), bits);
}

// How many bytes of immediate follow the displacement of an x86-64 operand, as in `movl $1, flag(%rip)`.
static unsigned immediate_after(const sp_cursor *code, uint64_t displacement) {
    const uint8_t *bytes = sp_cursor_slice(code, displacement - 2, 2).data;
    if (!bytes)
        return 0;
    uint8_t prefix = displacement > 2 ? bytes[-1] : 0, opcode = bytes[0], operands = bytes[1];
    if ((operands & 0xc7) != 0x05 || prefix == 0x0f)
        return 0;
    bool is_test = (opcode == 0xf6 || opcode == 0xf7) && operands == 0x05;
    if (opcode == 0x80 || opcode == 0x83 || opcode == 0xc6 || opcode == 0x6b || (is_test && opcode == 0xf6))
        return 1;
    if (opcode == 0x81 || opcode == 0xc7 || opcode == 0x69 || is_test)
        return prefix == 0x66 ? 2 : 4;
    return 0;
}

// x86 counts from the end of the instruction, and the addend takes that back.
static unsigned bias_of(const sp_elf_relocated *section, unsigned type, uint64_t offset) {
    unsigned machine = section->header->e_machine;
    if (section->kind != SP_KIND_CODE)
        return 0;
    if (machine == EM_X86_64 && (type == R_X86_64_PC32 || type == R_X86_64_PLT32))
        return 4 + immediate_after(&section->contents, offset);
    return machine == EM_386 && (type == R_386_PC32 || type == R_386_PLT32) ? 4 : 0;
}

static sp_edge_kind call_if(bool is_branch) {
    return is_branch ? SP_EDGE_CALL : SP_EDGE_ADDRESS;
}

static sp_edge_kind use_in_code(const sp_elf_relocated *section, unsigned type, uint64_t offset) {
    if (type == 0)
        return SP_EDGE_REFERENCE;
    switch (section->header->e_machine) {
    case EM_X86_64:
        if (type == R_X86_64_PC32 || type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX)
            return sp_x86_relative_use(&section->contents, offset);
        return call_if(type == R_X86_64_PLT32);
    case EM_386:
        return call_if(type == R_386_PC32 || type == R_386_PLT32);
    case EM_AARCH64:
        return call_if(type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26 || type == R_AARCH64_CONDBR19 ||
                       type == R_AARCH64_TSTBR14);
    case EM_ARM:
        return call_if(type == R_ARM_CALL || type == R_ARM_JUMP24 || type == R_ARM_PC24 ||
                       type == R_ARM_PLT32 || type == R_ARM_THM_PC22 || type == R_ARM_THM_JUMP24 ||
                       type == R_ARM_THM_JUMP19 || type == R_ARM_THM_PC11);
    case EM_RISCV:
        return call_if((type >= R_RISCV_BRANCH && type <= R_RISCV_CALL_PLT) || type == R_RISCV_RVC_BRANCH ||
                       type == R_RISCV_RVC_JUMP);
    default:
        return SP_EDGE_REFERENCE;
    }
}

void sp_elf_interpret_relocation(const sp_elf_relocated *section, unsigned type,
                                 sp_object_relocation *relocation) {
    relocation->width = width_of(section, type);
    if (section->kind == SP_KIND_CODE)
        relocation->use = use_in_code(section, type, relocation->offset);
    if (section->in_place)
        relocation->addend = addend_in_place(section, type, relocation);
    relocation->addend = (int64_t)((uint64_t)relocation->addend + bias_of(section, type, relocation->offset));
}
