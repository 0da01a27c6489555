#include "analyzer/debug/dwarf/adapter.h"

#include "analyzer/debug/dwarf/dwarf.h"

#include <dwarf.h>
#include <libdwarf.h>

typedef struct {
    char name[24];
    sp_cursor bytes;
} shown_section;

#ifdef DW_LIBDWARF_VERSION_MAJOR
typedef Dwarf_Obj_Access_Interface_a access_interface;
typedef Dwarf_Unsigned section_index;
typedef Dwarf_Small byte_order;
#else
typedef Dwarf_Obj_Access_Interface access_interface;
typedef Dwarf_Half section_index;
typedef Dwarf_Endianness byte_order;
#endif

struct sp_adapter {
    const sp_unit_header *header;
    shown_section shown[SP_DEBUG_COUNT]; // The first is empty, as in ELF.
    size_t shown_count;
    access_interface interface;
    Dwarf_Debug debug;
    Dwarf_Error error; // Never read, but without a place for errors libdwarf aborts.
};

// ---- The object-access interface

static Dwarf_Small get_length_size(void *object) {
    return ((sp_adapter *)object)->header->offset_size;
}

static Dwarf_Small get_pointer_size(void *object) {
    return ((sp_adapter *)object)->header->address_size;
}

static Dwarf_Unsigned get_section_count(void *object) {
    return ((sp_adapter *)object)->shown_count;
}

static int load_section(void *object, section_index index, Dwarf_Small **data, G_GNUC_UNUSED int *error) {
    *data = (Dwarf_Small *)((sp_adapter *)object)->shown[index].bytes.data;
    return *data ? DW_DLV_OK : DW_DLV_NO_ENTRY;
}

static byte_order get_byte_order(void *object) {
    bool big_endian = ((sp_adapter *)object)->shown[1].bytes.big_endian;
#ifdef DW_LIBDWARF_VERSION_MAJOR
    return big_endian ? DW_END_big : DW_END_little;
#else
    return big_endian ? DW_OBJECT_MSB : DW_OBJECT_LSB;
#endif
}

#ifdef DW_LIBDWARF_VERSION_MAJOR
static int get_section_info(void *object, section_index index, Dwarf_Obj_Access_Section_a *info,
                            G_GNUC_UNUSED int *error) {
    const shown_section *shown = &((sp_adapter *)object)->shown[index];
    *info = (Dwarf_Obj_Access_Section_a){.as_name = shown->name, .as_size = shown->bytes.size};
    return DW_DLV_OK;
}

static Dwarf_Unsigned get_file_size(G_GNUC_UNUSED void *object) {
    return INT64_MAX; // Only used to check the sections' sizes, which were checked already.
}

static const Dwarf_Obj_Access_Methods_a methods = {
    .om_get_section_info = get_section_info,
    .om_get_byte_order = get_byte_order,
    .om_get_length_size = get_length_size,
    .om_get_pointer_size = get_pointer_size,
    .om_get_filesize = get_file_size,
    .om_get_section_count = get_section_count,
    .om_load_section = load_section,
};

static void finish(sp_adapter *adapter) {
    dwarf_object_finish(adapter->debug);
}
#else
static int get_section_info(void *object, section_index index, Dwarf_Obj_Access_Section *info,
                            G_GNUC_UNUSED int *error) {
    const shown_section *shown = &((sp_adapter *)object)->shown[index];
    *info = (Dwarf_Obj_Access_Section){.name = shown->name, .size = shown->bytes.size};
    return DW_DLV_OK;
}

static const Dwarf_Obj_Access_Methods methods = {
    .get_section_info = get_section_info,
    .get_byte_order = get_byte_order,
    .get_length_size = get_length_size,
    .get_pointer_size = get_pointer_size,
    .get_section_count = get_section_count,
    .load_section = load_section,
};

static void finish(sp_adapter *adapter) {
    dwarf_object_finish(adapter->debug, &adapter->error);
}
#endif

const char *sp_dwarf_version(void) {
    return dwarf_package_version();
}

static void show(sp_adapter *adapter, const sp_debug_sections *sections, sp_debug_id id, sp_cursor bytes) {
    if (bytes.failed)
        return;
    shown_section *shown = &adapter->shown[adapter->shown_count++];
    g_snprintf(shown->name, sizeof shown->name, ".debug_%s%s", sp_debug_name(id),
               sections->split ? ".dwo" : "");
    shown->bytes = bytes;
}

static sp_adapter *open_unit(sp_debug_sections *sections, const sp_unit_header *header, sp_debug_id last) {
    sp_adapter *adapter = g_new0(sp_adapter, 1);
    adapter->header = header;
    adapter->shown_count = 1;
    adapter->interface = (access_interface){adapter, &methods};
    show(adapter, sections, SP_DEBUG_INFO, sp_unit_bytes(sections, header));
    for (sp_debug_id id = SP_DEBUG_ABBREV; id <= last; id++)
        if (id != SP_DEBUG_RNGLISTS) // libdwarf would index all of it, for each unit anew.
            show(adapter, sections, id, sp_debug_at(sections, id, 0));

    dwarf_set_de_alloc_flag(0); // Tracking its allocations would take longer than all the rest.
    if (!header->damaged && dwarf_object_init_b(&adapter->interface, NULL, NULL, DW_GROUPNUMBER_ANY,
                                                &adapter->debug, &adapter->error) == DW_DLV_OK)
        return adapter;
    g_free(adapter);
    return NULL;
}

sp_adapter *sp_adapter_new(sp_debug_sections *sections, const sp_unit_header *header) {
    return open_unit(sections, header, SP_DEBUG_ADDR);
}

void sp_adapter_free(sp_adapter *adapter) {
    if (adapter)
        finish(adapter);
    g_free(adapter);
}

// ---- Entries

static sp_die_value *place_for(sp_die *entry, Dwarf_Half attribute) {
    // clang-format off
    switch (attribute) {
    case DW_AT_name:                                       return &entry->name;
    case DW_AT_linkage_name: case DW_AT_MIPS_linkage_name: return &entry->linkage_name;
    case DW_AT_low_pc:                                     return &entry->low_pc;
    case DW_AT_high_pc:                                    return &entry->high_pc;
    case DW_AT_ranges:                                     return &entry->ranges;
    case DW_AT_location:                                   return &entry->location;
    case DW_AT_abstract_origin: case DW_AT_specification:  return &entry->origin;
    case DW_AT_comp_dir:                                   return &entry->directory;
    case DW_AT_producer:                                   return &entry->producer;
    case DW_AT_dwo_name: case DW_AT_GNU_dwo_name:          return &entry->split_name;
    case DW_AT_GNU_dwo_id:                                 return &entry->split_id;
    case DW_AT_addr_base: case DW_AT_GNU_addr_base:        return &entry->addr_base;
    case DW_AT_str_offsets_base:                           return &entry->str_offsets_base;
    case DW_AT_rnglists_base:                              return &entry->rnglists_base;
    case DW_AT_GNU_ranges_base:                            return &entry->ranges_base;
    default:                                               return NULL;
    }
    // clang-format on
}

static sp_die_value_kind kind_of(Dwarf_Half form) {
    // clang-format off
    switch (form) {
    case DW_FORM_addr:
        return SP_VALUE_ADDRESS;
    case DW_FORM_addrx: case DW_FORM_addrx1: case DW_FORM_addrx2: case DW_FORM_addrx3: case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        return SP_VALUE_ADDRESS_INDEX;
    case DW_FORM_rnglistx: case DW_FORM_loclistx:
        return SP_VALUE_LIST_INDEX;
    case DW_FORM_string: case DW_FORM_strp: case DW_FORM_line_strp:
        return SP_VALUE_TEXT;
    case DW_FORM_strx: case DW_FORM_strx1: case DW_FORM_strx2: case DW_FORM_strx3: case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return SP_VALUE_TEXT_INDEX;
    case DW_FORM_GNU_strp_alt: case DW_FORM_strp_sup:
        return SP_VALUE_SHARED_TEXT;
    case DW_FORM_ref1: case DW_FORM_ref2: case DW_FORM_ref4: case DW_FORM_ref8: case DW_FORM_ref_udata:
        return SP_VALUE_UNIT_ENTRY;
    case DW_FORM_ref_addr:
        return SP_VALUE_FILE_ENTRY;
    case DW_FORM_GNU_ref_alt: case DW_FORM_ref_sup4: case DW_FORM_ref_sup8:
        return SP_VALUE_SHARED_ENTRY;
    case DW_FORM_exprloc: case DW_FORM_block: case DW_FORM_block1: case DW_FORM_block2: case DW_FORM_block4:
        return SP_VALUE_BLOCK;
    default:
        return SP_VALUE_NUMBER;
    }
    // clang-format on
}

static int read_block(sp_adapter *adapter, Dwarf_Attribute attribute, Dwarf_Unsigned *size, Dwarf_Ptr *data) {
    Dwarf_Block *block;
    int status = dwarf_formblock(attribute, &block, &adapter->error);
    if (status == DW_DLV_OK) {
        *size = block->bl_len;
        *data = block->bl_data;
        dwarf_dealloc(adapter->debug, block, DW_DLA_BLOCK);
    }
    return status;
}

// libdwarf can step over DWARF 5's references to a supplementary file, but not read them.
static int read_in_place(sp_adapter *adapter, Dwarf_Die die, Dwarf_Attribute attribute, unsigned width,
                         Dwarf_Unsigned *number) {
    Dwarf_Off offset = 0;
    int status = dwarf_attr_offset(die, attribute, &offset, &adapter->error);
    sp_cursor value = sp_cursor_slice(&adapter->shown[1].bytes, offset, width);
    *number = sp_cursor_uint(&value, width);
    return value.failed ? DW_DLV_ERROR : status;
}

static sp_die_value read_value(sp_adapter *adapter, Dwarf_Die die, Dwarf_Attribute attribute) {
    Dwarf_Error *error = &adapter->error;
    Dwarf_Half form = 0;
    Dwarf_Unsigned number = 0;
    Dwarf_Ptr data = NULL;
    char *text = NULL;
    int status = dwarf_whatform(attribute, &form, error);
    sp_die_value_kind kind = status == DW_DLV_OK ? kind_of(form) : SP_VALUE_ABSENT;
    if (kind == SP_VALUE_ADDRESS)
        status = dwarf_formaddr(attribute, &number, error);
    else if (kind == SP_VALUE_ADDRESS_INDEX)
        status = dwarf_get_debug_addr_index(attribute, &number, error);
    else if (kind == SP_VALUE_TEXT)
        status = dwarf_formstring(attribute, &text, error);
    else if (kind == SP_VALUE_TEXT_INDEX)
        status = dwarf_get_debug_str_index(attribute, &number, error);
    else if (kind == SP_VALUE_BLOCK)
        status = form == DW_FORM_exprloc ? dwarf_formexprloc(attribute, &number, &data, error)
                                         : read_block(adapter, attribute, &number, &data);
    else if ((kind == SP_VALUE_NUMBER && form != DW_FORM_sec_offset) || kind == SP_VALUE_LIST_INDEX)
        status = dwarf_formudata(attribute, &number, error);
    else if (form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8)
        status = read_in_place(adapter, die, attribute, form == DW_FORM_ref_sup4 ? 4 : 8, &number);
    else if (kind != SP_VALUE_ABSENT)
        status = dwarf_global_formref(attribute, &number, error);
    if (status != DW_DLV_OK)
        return (sp_die_value){0};
    return (sp_die_value){.kind = kind, .number = number, .data = text ? text : data};
}

bool sp_adapter_read(sp_adapter *adapter, uint64_t offset, sp_die *entry) {
    *entry = (sp_die){0};
    Dwarf_Die die;
    if (dwarf_offdie_b(adapter->debug, offset, true, &die, &adapter->error) != DW_DLV_OK)
        return false;
    Dwarf_Attribute *attributes;
    Dwarf_Signed count;
    int status = dwarf_attrlist(die, &attributes, &count, &adapter->error);
    for (Dwarf_Signed i = 0; status == DW_DLV_OK && i < count; i++) {
        Dwarf_Half name = 0;
        dwarf_whatattr(attributes[i], &name, &adapter->error);
        sp_die_value *place = place_for(entry, name);
        if (place)
            *place = read_value(adapter, die, attributes[i]);
        dwarf_dealloc_attribute(attributes[i]);
    }
    if (status == DW_DLV_OK)
        dwarf_dealloc(adapter->debug, attributes, DW_DLA_LIST);
    dwarf_dealloc_die(die);
    return status != DW_DLV_ERROR;
}

static GStrv list_files(sp_adapter *adapter, Dwarf_Die root) {
    char **files;
    Dwarf_Signed count;
    if (dwarf_srcfiles(root, &files, &count, &adapter->error) != DW_DLV_OK)
        return NULL;
    GStrv copies = g_new0(char *, count + 1);
    for (Dwarf_Signed i = 0; i < count; i++) {
        copies[i] = g_strdup(files[i]);
        dwarf_dealloc(adapter->debug, files[i], DW_DLA_STRING);
    }
    dwarf_dealloc(adapter->debug, files, DW_DLA_LIST);
    return copies;
}

GStrv sp_adapter_list_files(sp_debug_sections *sections, const sp_unit_header *header) {
    sp_adapter *adapter = open_unit(sections, header, SP_DEBUG_LINE);
    GStrv files = NULL;
    Dwarf_Die root;
    if (adapter && dwarf_offdie_b(adapter->debug, header->root, true, &root, &adapter->error) == DW_DLV_OK) {
        files = list_files(adapter, root);
        dwarf_dealloc_die(root);
    }
    sp_adapter_free(adapter);
    return files;
}
