#include "cli/target_flags.h"

#include "frameworks/list.h"

// An option, and where GLib puts each kind of value.
typedef struct {
    const sp_option *option;
    const sp_target *owner; // NULL if several targets take it.
    gboolean is_on;
    char *one[2]; // The second ends the list.
    char **many;
} flag;

static char *target_name;
static GArray *flags;

static void add_flag(const sp_option *option, const sp_target *target) {
    for (unsigned i = 0; i < flags->len; i++)
        if (g_array_index(flags, flag, i).option == option) {
            g_array_index(flags, flag, i).owner = NULL;
            return;
        }
    flag added = {.option = option, .owner = target};
    g_array_append_val(flags, added);
}

static void gather_flags(void) {
    flags = g_array_new(false, false, sizeof(flag));
    for (const sp_target *const *target = sp_list_targets(); *target; target++)
        for (const sp_option *const *option = (*target)->options; option && *option; option++)
            add_flag(*option, *target);
}

static GOptionEntry target_entry(void) {
    g_autoptr(GString) choices = g_string_new(NULL);
    for (const sp_target *const *target = sp_list_targets(); *target; target++)
        g_string_append_printf(choices, "%s%s", choices->len ? "|" : "", (*target)->name);
    return (GOptionEntry){.long_name = "target",
                          .arg = G_OPTION_ARG_FILENAME,
                          .arg_data = &target_name,
                          .description = "The build to configure; by default, the library's own",
                          .arg_description = g_intern_string(choices->str)};
}

static const char *describe(const flag *described) {
    const char *help = described->option->help;
    if (!described->owner)
        return help;
    g_autofree char *text =
        g_strdup_printf("%s: %c%s", described->owner->name, g_ascii_tolower(*help), help + 1);
    return g_intern_string(text);
}

static GOptionEntry flag_entry(flag *given) {
    const sp_option *option = given->option;
    GOptionEntry entry = {
        .long_name = option->name, .description = describe(given), .arg_description = option->value};
    if (!option->value) {
        entry.arg = G_OPTION_ARG_NONE;
        entry.arg_data = &given->is_on;
    } else if (option->repeats) {
        entry.arg = G_OPTION_ARG_FILENAME_ARRAY;
        entry.arg_data = &given->many;
    } else {
        entry.arg = G_OPTION_ARG_FILENAME;
        entry.arg_data = &given->one[0];
    }
    return entry;
}

// The flags that several targets take come first.
void sp_target_flags_add(GArray *entries) {
    if (!flags)
        gather_flags();
    GOptionEntry entry = target_entry();
    g_array_append_val(entries, entry);
    unsigned shared_end = entries->len;
    for (unsigned i = 0; i < flags->len; i++) {
        flag *added = &g_array_index(flags, flag, i);
        entry = flag_entry(added);
        g_array_insert_val(entries, added->owner ? entries->len : shared_end++, entry);
    }
}

const char *sp_target_flags_name(void) {
    return target_name;
}

sp_setting *sp_target_flags_settings(void) {
    sp_setting *settings = g_new0(sp_setting, flags->len + 1);
    size_t count = 0;
    for (unsigned i = 0; i < flags->len; i++) {
        flag *given = &g_array_index(flags, flag, i);
        char **values = given->many ? given->many : given->one;
        if (given->is_on || values[0])
            settings[count++] = (sp_setting){.option = given->option, .values = (const char *const *)values};
    }
    return settings;
}
