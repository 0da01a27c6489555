// Prints the sites of a linked file, one a line: address, kind, the items at both ends, and the relocation's
// type and place. Then the bytes of the function `api`.
#include "analyzer/inputs/binary.h"
#include "support/file.h"

#include <inttypes.h>
#include <stdio.h>

static const char *name_of(const sp_facts *facts, sp_id item) {
    const char *name = item == SP_NONE ? NULL : sp_facts_item(facts, item)->name;
    return name ? name : "-";
}

static void print_site(const sp_facts *facts, const sp_site *site) {
    printf("%" PRIx64 " %s %s %s", site->address, site->partial ? "partial" : sp_edge_kind_name(site->kind),
           name_of(facts, site->from), name_of(facts, site->to));
    const sp_relocation *relocation = sp_facts_relocation_at(facts, site->address);
    if (relocation)
        printf(" %u %s %" PRIu64 " %u", relocation->type, relocation->packed ? "packed" : "plain",
               relocation->file_offset, relocation->size);
    printf("\n");
}

static void print_contents(const sp_facts *facts, sp_id item) {
    printf("contents ");
    for (uint64_t i = 0; i < sp_facts_item(facts, item)->size; i++)
        printf("%02x", sp_facts_contents(facts, item)[i]);
    printf("\n");
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = argc == 2 ? sp_file_map(argv[1], &error) : NULL;
    sp_request request = {.needs = SP_NEED_ITEMS | SP_NEED_SITES | SP_NEED_CONTENTS};
    sp_member_file file = {.bytes = bytes, .request = &request, .file.path = argv[argc - 1]};
    g_autoptr(sp_facts) facts = bytes ? sp_read_binary(&file, &error) : NULL;
    if (!facts) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: list_sites FILE");
        return 2;
    }
    for (sp_id id = 0; id < facts->sites->len; id++)
        print_site(facts, sp_facts_site(facts, id));
    for (sp_id id = 0; id < facts->items->len; id++)
        if (g_str_equal(name_of(facts, id), "api"))
            print_contents(facts, id);
    return 0;
}
