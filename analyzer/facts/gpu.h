// The arch of a section that holds GPU code is nvcc's name for that code, such as "sm_90a".
#pragma once
#include "analyzer/facts/facts.h"

// PE cuts a section's name to eight characters.
static inline bool sp_section_holds_fat_binaries(const char *name) {
    return g_str_has_prefix(name, ".nv_fatb") || g_str_has_prefix(name, "__nv_rel");
}

static inline bool sp_has_gpu_code(const sp_facts *facts) {
    for (sp_id id = 0; id < facts->sections->len; id++)
        if (sp_section_holds_fat_binaries(sp_facts_section(facts, id)->name))
            return true;
    return false;
}

static inline bool sp_arch_is_gpu_machine_code(const char *arch) {
    return g_str_has_prefix(arch, "sm_");
}

// Machine code, PTX, IR for link-time optimization, or an entry of another kind.
static inline bool sp_arch_is_gpu(const char *arch) {
    return sp_arch_is_gpu_machine_code(arch) || g_str_has_prefix(arch, "compute_") ||
           g_str_has_prefix(arch, "lto_") || g_str_has_prefix(arch, "cuda_");
}
