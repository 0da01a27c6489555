#include "analyzer/cpu/x86_shapes.h"

#include <Zydis/Zydis.h>

bool sp_x86_shape_of_any(const uint8_t *bytes, uint64_t size, bool is_64, sp_x86_shape *shape) {
    ZydisDecoder decoder;
    if (is_64)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    ZydisDecodedInstruction instruction;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &instruction)))
        return false;
    const ZydisDecodedInstructionRaw *raw = &instruction.raw;
    bool long_displacement = raw->disp.size >= 32;
    *shape = (sp_x86_shape){
        .length = instruction.length,
        .opcode_at = raw->prefix_count,
        .modrm_at = raw->modrm.offset,
        .displacement_at = long_displacement ? raw->disp.offset : 0,
        .displacement_size = long_displacement ? raw->disp.size / 8 : 0,
        .immediate_at = raw->imm[0].offset,
        .immediate_size = raw->imm[0].size / 8,
        .rip_relative = is_64 && long_displacement && raw->modrm.mod == 0 && raw->modrm.rm == 5,
        .is_branch = raw->imm[0].is_relative,
        .is_call = raw->imm[0].is_relative && instruction.mnemonic == ZYDIS_MNEMONIC_CALL,
    };
    return true;
}
