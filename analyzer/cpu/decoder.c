#include "analyzer/cpu/decoder.h"

static const struct {
    const char *arch;
    sp_decoder decode;
} decoders[] = {
    {"x86", sp_decode_x86_32}, {"x86-64", sp_decode_x86_64}, {"aarch64", sp_decode_aarch64},
    {"arm", sp_decode_arm},    {"riscv32", sp_decode_riscv}, {"riscv64", sp_decode_riscv},
};

sp_decoder sp_decoder_for(const char *arch) {
    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++)
        if (g_str_equal(decoders[i].arch, arch))
            return decoders[i].decode;
    return NULL;
}
