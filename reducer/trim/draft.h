// A little-endian ELF file while it is rewritten: a copy of its bytes, which keep their offsets until the
// end, and its headers as arrays. Each pass is in the file of its name.
#pragma once
#include "analyzer/formats/elf/file.h"
#include "reducer/trim/rewrite.h"

typedef struct {
    uint64_t start, end; // Addresses.
} sp_range;

struct sp_draft {
    const sp_facts *facts;
    sp_elf_file *file; // As it was.
    uint8_t *bytes;
    GArray *sections; // GElf_Shdr. Those of the file keep their indexes.
    GArray *segments; // GElf_Phdr
    GArray *gone;     // sp_range, ascending: the items that go.
    GArray *unused;   // sp_range: memory that nothing reads any more, and so needs no pages.
    bool failed;      // A write missed the file, whose tables must contradict each other. It sticks.
};

// ---- draft.c

static inline GElf_Shdr *sp_draft_section(const sp_draft *draft, size_t index) {
    return &g_array_index(draft->sections, GElf_Shdr, index);
}

static inline GElf_Shdr *sp_draft_header_of(const sp_draft *draft, const sp_elf_section *section) {
    return sp_draft_section(draft, (size_t)(section - draft->file->sections));
}

static inline GElf_Phdr *sp_draft_segment(const sp_draft *draft, size_t index) {
    return &g_array_index(draft->segments, GElf_Phdr, index);
}

static inline bool sp_section_is_loaded(const GElf_Shdr *header) {
    return header->sh_flags & SHF_ALLOC && header->sh_type != SHT_NOBITS;
}

// The draft's bytes at an address, or NULL if the file does not hold them all.
uint8_t *sp_draft_at(sp_draft *draft, uint64_t address, uint64_t size);

void sp_draft_put(sp_draft *draft, uint64_t address, uint64_t value, unsigned width);
void sp_draft_copy(sp_draft *draft, uint64_t address, const void *data, uint64_t size);
void sp_draft_zero(sp_draft *draft, uint64_t address, uint64_t size);

// Gives a section contents that are no longer than it was. The rest of it becomes unused.
void sp_draft_shrink(sp_draft *draft, const sp_elf_section *section, const GByteArray *contents);

// Sets an entry of the dynamic section, if there is one with this tag.
void sp_draft_set_dynamic(sp_draft *draft, uint64_t tag, uint64_t value);

// Whether code or data refers into a section, or a relocation patches it. Then its bytes must stay in place.
bool sp_draft_is_mentioned(const sp_draft *draft, const sp_elf_section *section);

// Of ascending ranges, the one that holds an address; or NULL.
const sp_range *sp_range_at(const GArray *ranges, uint64_t address);

// Whether all of [start, end) goes.
bool sp_draft_is_gone(const sp_draft *draft, uint64_t start, uint64_t end);

void sp_store_uint(uint8_t *to, uint64_t value, unsigned width);
void sp_append_uint(GByteArray *to, uint64_t value, unsigned width);
void sp_append_zeros(GByteArray *to, uint64_t count);

// ---- The passes, in their order

// relocations.c
bool sp_relocation_is_plain(const sp_draft *draft, const sp_relocation *relocation);
bool sp_rewrite_relocations(sp_draft *draft, const GArray *repointings, GError **error);

// frames.c and exidx.c: the unwind entries and exception tables. They also list the types that are caught.
void sp_rewrite_frames(sp_draft *draft);
void sp_rewrite_exidx(sp_draft *draft);
void sp_frames_list_types(const sp_draft *draft, GArray *addresses);
void sp_exidx_list_types(const sp_draft *draft, GArray *addresses);

// head.c: the bytes by which the program headers can grow, and the move that makes room for `count` of them.
uint64_t sp_head_room(const sp_draft *draft);
void sp_head_make_room(sp_draft *draft, size_t count);

// holes.c
void sp_punch_holes(sp_draft *draft, uint64_t page_size);

// symbols.c
void sp_rewrite_symbols(sp_draft *draft);

// write.c
GBytes *sp_draft_write(sp_draft *draft, const sp_rewrite *rewrite, GError **error);

// Tags of the dynamic section that <elf.h> may lack.
enum {
    SP_DT_RELRSZ = 35,
    SP_DT_RELR = 36,
    SP_DT_ANDROID_REL = 0x6000000f,
    SP_DT_ANDROID_RELSZ = 0x60000010,
    SP_DT_ANDROID_RELA = 0x60000011,
    SP_DT_ANDROID_RELASZ = 0x60000012,
    SP_DT_ANDROID_RELR = 0x6fffe000,
    SP_DT_ANDROID_RELRSZ = 0x6fffe001,
};
