// Stripping leaves C++ run-time type information behind, and that names classes. In the Itanium ABI:
//
//     vtable:    offset to top (0) | pointer to type_info | virtual functions ...
//     type_info: pointer into a vtable of __cxxabiv1 | pointer to the mangled name | bases ...
//
// Objects point at a vtable's third word, so finding its true start also keeps it in one piece.
#include "analyzer/image/internal.h"

enum { LONGEST_NAME = 1 << 14 };

// The mangled class name at an address, or NULL.
static const char *class_name_at(const sp_image *image, uint64_t address) {
    const sp_region *region = sp_image_region_at(image, address);
    if (!region || !region->data)
        return NULL;
    const char *name = (const char *)region->data + (address - region->address);
    uint64_t room = MIN(region->address + region->size - address, LONGEST_NAME), length = name[0] == '*';
    while (length < room && (g_ascii_isalnum(name[length]) || name[length] == '_' || name[length] == '$'))
        length++;
    if (length == room || name[length] != 0)
        return NULL;
    const char *end = name + length;
    name += name[0] == '*'; // GCC's mark for a class with internal linkage.
    char *after_count = NULL;
    uint64_t count = g_ascii_isdigit(name[0]) ? g_ascii_strtoull(name, &after_count, 10) : 0;
    bool plain = count > 0 && count == (uint64_t)(end - after_count);
    bool nested = end - name > 3 && (count > 0 || strchr("NSZ", name[0])) && strpbrk(name, "123456789") &&
                  (strchr("E_", end[-1]) || g_str_has_prefix(name, "St"));
    bool local = name[0] == 'Z' && strchr(name, 'E') && strpbrk(name, "123456789"); // In a function.
    return plain || nested || local ? name : NULL;
}

// The name of the class whose type_info is at an address, or NULL.
static const char *type_info_at(const sp_image *image, uint64_t address, uint64_t *name_address) {
    const sp_pointer *vtable = sp_image_pointer_at(image, address);
    const sp_pointer *name =
        vtable ? sp_image_pointer_at(image, address + image->machine.pointer_size) : NULL;
    if (!name)
        return NULL;
    // The ABI's vtable is an import or, with a static C++ runtime, has a type_info of its own before it.
    const char *import = sp_image_import_at(image, vtable->to);
    if (import ? !strstr(import, "__cxxabiv1")
               : !sp_image_pointer_at(image, vtable->to - image->machine.pointer_size))
        return NULL;
    *name_address = name->to & ~(UINT64_C(1) << 63); // Apple marks names that are not unique in the top bit.
    return class_name_at(image, *name_address);
}

static bool is_plain_word(const sp_image *image, uint64_t address, uint64_t *value) {
    return !sp_image_pointer_at(image, address) &&
           sp_image_word(image, address, image->machine.pointer_size, value);
}

static bool is_function(const sp_image *image, uint64_t address) {
    const sp_region *region = sp_image_region_at(image, address);
    const char *import = sp_image_import_at(image, address);
    return region ? region->kind == SP_KIND_CODE : import && !g_str_has_prefix(import, "_ZT");
}

// How much of the vtable whose type_info pointer is the i-th pointer must stay whole: up to the first
// function of its last secondary table. Zero if no vtable starts there.
static uint64_t vtable_length(const sp_image *image, guint i) {
    const sp_pointer *pointers = (sp_pointer *)image->pointers->data, *info = &pointers[i];
    unsigned word = image->machine.pointer_size;
    uint64_t offset_to_top, last = info->at;
    if (!is_plain_word(image, info->at - word, &offset_to_top) || offset_to_top != 0)
        return 0;
    // An abstract class has two empty slots for its destructors.
    if (i + 1 == image->pointers->len || info[1].at - info->at > 3 * word || !is_function(image, info[1].to))
        return 0;
    for (const sp_pointer *next = info + 1; next < pointers + image->pointers->len; next++) {
        if (next->to == info->to && is_plain_word(image, next->at - word, &offset_to_top) &&
            offset_to_top != 0)
            last = next->at;
        else if (!is_function(image, next->to) || next->at - next[-1].at > 3 * word)
            break;
    }
    return last - info->at + 3 * word;
}

static void add_name(sp_image *image, const sp_address_index *named, const char *prefix, const char *name,
                     uint64_t address, uint64_t least_size) {
    sp_id before = sp_address_index_find(named, address);
    if (before != SP_NONE) {
        const sp_symbol *symbol = SP_IMAGE_AT(image, symbols, sp_symbol, before);
        if (symbol->name && address - symbol->address < MAX(symbol->size, 1))
            return;
    }
    g_autofree char *symbol = g_strconcat(prefix, name, NULL);
    sp_image_add_symbol(image, (sp_symbol){.name = sp_facts_copy(image->input.facts, symbol, -1),
                                           .address = address,
                                           .size = least_size,
                                           .source = SP_NONE,
                                           .flags = SP_ITEM_NAME_INFERRED | SP_ITEM_SIZE_INFERRED,
                                           .mode = SP_MODE_DATA});
}

void sp_image_name_classes(sp_image *image) {
    if (!image->input.facts->binary.stripped && !image->machine.wasm) // Which never names its data.
        return;
    sp_sort_by_address(image->symbols);
    sp_address_index named = {0};
    sp_address_index_build(&named, image->symbols);
    unsigned word = image->machine.pointer_size;
    for (guint i = 0; i < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        uint64_t name_address, length;
        const char *name = type_info_at(image, pointer->at, &name_address);
        if (name) {
            add_name(image, &named, "_ZTI", name, pointer->at, 2 * word);
            add_name(image, &named, "_ZTS", name, name_address, 0);
        } else if ((name = type_info_at(image, pointer->to, &name_address)) &&
                   (length = vtable_length(image, i))) {
            add_name(image, &named, "_ZTV", name, pointer->at - word, length);
        }
    }
    sp_address_index_clear(&named);
}
