#include "analyzer/inputs/binary.h"

#include "analyzer/facts/footprint.h"
#include "analyzer/facts/gpu.h"
#include "analyzer/formats/elf/linked.h"
#include "analyzer/formats/link_inputs/link_inputs.h"
#include "analyzer/formats/macho/macho.h"
#include "analyzer/formats/objects/archive.h"
#include "analyzer/formats/pe/pe.h"
#include "analyzer/formats/wasm/linked.h"
#include "support/file.h"

static const sp_format *const formats[] = {
    &sp_format_elf,    &sp_format_pe, &sp_format_macho, &sp_format_archive, &sp_format_wasm,
    &sp_format_object, // Last, since COFF objects have no magic number.
};

static bool starts_with(const sp_input *input, const char *magic) {
    return input->size >= strlen(magic) && memcmp(input->data, magic, strlen(magic)) == 0;
}

// Says what users most often have in place of a library.
static const char *describe_unknown(const sp_input *input) {
    enum { SAMPLE = 4096 };
    static const struct {
        const char *magic, *cause;
    } lookalikes[] = {
        {"\xff\xfe",
         "is UTF-16 text, as PowerShell's > writes it; if it is a saved report, convert it to UTF-8"},
        {"version https://git-lfs", "is a Git LFS pointer; run 'git lfs pull' to get the file itself"},
        {"#!", "is a script, not a binary"},
        {"Microsoft C/C++ MSF",
         "is a PDB, which only gives names; name its DLL or program, with this as --debug-file"},
    };
    if (input->size == 0)
        return "is empty";
    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++)
        if (starts_with(input, lookalikes[i].magic))
            return lookalikes[i].cause;
    size_t length = MIN(input->size, SAMPLE);
    g_autofree char *text = g_strndup((const char *)input->data, length);
    if (strlen(text) < length || (input->size <= SAMPLE && !g_utf8_validate(text, -1, NULL)))
        return "is not an ELF, PE, COFF, Mach-O or WebAssembly file, an archive, a package or a saved report";
    if (g_regex_match_simple("\\b(GROUP|INPUT|OUTPUT_FORMAT)\\s*\\(", text, G_REGEX_RAW, 0))
        return "is a GNU ld script, not a binary; name the library that it points to";
    return "is a text file, not a binary or a saved report";
}

bool sp_recognize_binary(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && size > 0; i++)
        if (formats[i]->recognize(data, size))
            return true;
    return false;
}

static bool read_format(const sp_input *input, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && input->size > 0; i++)
        if (formats[i]->recognize(input->data, input->size))
            return formats[i]->read(input, error);
    return sp_fail(error, "%s", describe_unknown(input));
}

static bool read_binary(const sp_input *input, GError **error) {
    if (!read_format(input, error))
        return false;
    if (sp_ledger_unclaimed(input->ledger) > 0) {
        sp_facts *facts = input->facts;
        const char *arch = facts->sections->len > 0 ? sp_facts_section(facts, 0)->arch : NULL;
        sp_id section =
            sp_facts_add_section(facts, (sp_section){.name = "[outside any section]", .arch = arch});
        sp_ledger_claim(input->ledger, sp_piece_of(SP_NONE, section, SP_KIND_OTHER, SP_IN_FILE), 0,
                        input->size);
    }
    return true;
}

static sp_facts *read_facts(const sp_member_file *file, const sp_request *request, GError **error) {
    g_autoptr(sp_facts) facts = sp_facts_new();
    sp_facts_retain(facts, file->bytes);
    g_autoptr(sp_ledger) ledger = sp_ledger_new(facts, g_bytes_get_size(file->bytes));
    sp_ledger_count_download(ledger, file->download);
    sp_input input = {.path = file->disk_path,
                      .name = sp_part_file_name(&file->file),
                      .data = g_bytes_get_data(file->bytes, NULL),
                      .size = g_bytes_get_size(file->bytes),
                      .request = request,
                      .map = file->map,
                      .facts = facts,
                      .ledger = ledger};
    if (!read_binary(&input, error) || !sp_apply_link_inputs(facts, file->map, request, error))
        return NULL;
    sp_file_release(input.data, input.size);
    sp_facts_seal(facts);
    sp_facts_shrink_footprint(facts);
    return g_steal_pointer(&facts);
}

// GPU architectures are told apart as items are made, which is too slow to do for every file.
sp_facts *sp_read_binary(const sp_member_file *file, GError **error) {
    sp_request request = *file->request;
    g_autoptr(sp_facts) facts = read_facts(file, &request, error);
    bool lacks_arches = request.needs & SP_NEED_GPU_ARCHES && !(request.needs & SP_NEED_ITEMS);
    if (!facts || !lacks_arches || !sp_has_gpu_code(facts))
        return g_steal_pointer(&facts);
    request.needs |= SP_NEED_ITEMS;
    return read_facts(file, &request, error);
}
