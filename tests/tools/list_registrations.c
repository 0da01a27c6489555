// list_registrations FILE [RULES]: prints "op<TAB>first<TAB>last<TAB>suffix<TAB>variant<TAB>types" for each
// registration.
#include "analyzer/analyzer.h"

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 2)
        return 2;
    g_autoptr(GError) error = NULL;
    sp_request request = {.dimensions = SP_DIM_BIT(SP_DIM_OP), .rules = argv[2]};
    g_autoptr(sp_survey) survey = sp_read_survey(argv[1], &request, &error);
    if (!survey) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    const sp_profile *profile = survey->main;
    for (sp_id i = 0; i < profile->registration_count; i++) {
        const sp_registration *row = &profile->registrations[i];
        sp_type_names types = sp_type_names_of(row->types);
        g_autofree char *names = g_strjoinv(",", (char **)types.names);
        printf("%s\t%d\t%d\t%s\t%s\t%s\n", profile->ops[row->op], row->first_version, row->last_version,
               row->type_suffix ? row->type_suffix : "", row->variant ? row->variant : "", names);
    }
    return 0;
}
