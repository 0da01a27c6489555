// What a flag's value can be follows from its arg_description: "a|b" is a choice, and DIM is a dimension.
#include "cli/manual/manual.h"

#include <string.h>

typedef enum { NO_VALUE, A_CHOICE, DIMENSIONS, A_FILTER, A_PATH, FREE_TEXT } value_kind;

static value_kind kind_of(const GOptionEntry *entry) {
    const char *value = entry->arg_description;
    if (!value)
        return NO_VALUE;
    if (strchr(value, '|'))
        return A_CHOICE;
    if (g_str_has_prefix(value, "DIM"))
        return strchr(value, '=') ? A_FILTER : DIMENSIONS;
    static const char *const paths[] = {"PATH", "FILE", "DIR", "MODEL", "REPORT", NULL};
    return g_strv_contains(paths, value) ? A_PATH : FREE_TEXT;
}

static char *choices_of(const GOptionEntry *entry) {
    if (kind_of(entry) == A_CHOICE)
        return g_strdelimit(g_strdup(entry->arg_description), "|", ' ');
    return g_strjoinv(" ", (char **)sp_dimension_names);
}

// Prints a shell `case` over the commands' names, with the breakdown as its default.
static void print_cases(void (*print_body)(const sp_command *command, const GOptionEntry *entries)) {
    for (const sp_command *const *next = sp_commands + 1;; next++) {
        const sp_command *command = *next ? *next : sp_commands[0];
        g_autoptr(GArray) entries = sp_flags_list(command);
        printf("    %s)\n", *next ? command->name : "*");
        print_body(command, (const GOptionEntry *)entries->data);
        puts("        ;;");
        if (!*next)
            break;
    }
    puts("    esac");
}

static void print_bash_case(const sp_command *command, const GOptionEntry *entries) {
    printf("        flags='%s", command == sp_commands[0] ? "--version " : "");
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        printf("%s--%s", entry > entries ? " " : "", entry->long_name);
    puts("'\n        case $flag in");
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        value_kind kind = kind_of(entry);
        if (kind == NO_VALUE || kind == A_PATH)
            continue;
        g_autofree char *choices = kind == FREE_TEXT ? g_strdup("") : choices_of(entry);
        printf("        --%s", entry->long_name);
        if (entry->short_name)
            printf(" | -%c", entry->short_name);
        printf(") _sizeprof_value '%s' '%s'; return ;;\n", choices, kind == A_FILTER ? "=" : "");
    }
    puts("        esac");
}

void sp_print_bash_completion(void) {
    puts("# Completion of sizeprof for bash.\n"
         "_sizeprof_value() { # CHOICES SUFFIX. Only what follows the last comma is completed.\n"
         "    local last=${word##*,}\n"
         "    compopt +o default 2>/dev/null\n"
         "    [[ -z $2 ]] || compopt -o nospace 2>/dev/null\n"
         "    mapfile -t COMPREPLY < <(compgen -P \"${word%\"$last\"}\" -S \"$2\" -W \"$1\" -- \"$last\")\n"
         "}\n\n"
         "_sizeprof() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} flags\n"
         "    COMPREPLY=()\n"
         "    # Bash makes a word of the = in --by=op.\n"
         "    if [[ $word == = ]]; then word=''; elif [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD - "
         "2]}; fi\n"
         "    case ${COMP_WORDS[1]} in");
    print_cases(print_bash_case);
    printf("    if [[ $word == -* ]]; then\n"
           "        mapfile -t COMPREPLY < <(compgen -W \"$flags\" -- \"$word\")\n"
           "    elif ((COMP_CWORD == 1)); then\n"
           "        compopt -o filenames 2>/dev/null\n"
           "        mapfile -t COMPREPLY < <(compgen -f -W '");
    for (const sp_command *const *command = sp_commands + 1; *command; command++)
        printf("%s ", (*command)->name);
    puts("help' -- \"$word\")\n    fi\n}\n\ncomplete -o default -F _sizeprof sizeprof");
}

// Text inside a single-quoted specification of _arguments.
static void print_zsh_text(const char *text) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf(strchr("[]:\\\"$`", *text) ? "\\%c" : "%c", *text);
    }
}

static void print_zsh_flag(const GOptionEntry *entry, const char *spelling) {
    static const char *const actions[] = {[A_CHOICE] = "(%s)",
                                          [DIMENSIONS] = "_values -s , dimension %s",
                                          [A_FILTER] = "compadd -S = %s",
                                          [A_PATH] = "_files",
                                          [FREE_TEXT] = " "};
    value_kind kind = kind_of(entry);
    const char *before_value = spelling[1] == '-' ? "=" : "+";
    printf("            '%s%s%s[", entry->arg == G_OPTION_ARG_FILENAME_ARRAY ? "*" : "", spelling,
           kind == NO_VALUE ? "" : before_value);
    print_zsh_text(entry->description);
    putchar(']');
    if (kind != NO_VALUE) {
        g_autofree char *choices = choices_of(entry);
        printf(":%s:", entry->long_name);
        printf(actions[kind], choices);
    }
    puts("' \\");
}

static void print_zsh_case(const sp_command *command, const GOptionEntry *entries) {
    bool is_main = command == sp_commands[0];
    printf("%s        _arguments -S \\\n", is_main ? "" : "        shift words; ((CURRENT--))\n");
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        g_autofree char *long_form = g_strconcat("--", entry->long_name, NULL);
        print_zsh_flag(entry, long_form);
        if (entry->short_name)
            print_zsh_flag(entry, (char[]){'-', entry->short_name, '\0'});
    }
    printf("            %s'*:file:_files'\n", is_main ? "'--version[Show the release]' " : "");
}

void sp_print_zsh_completion(void) {
    puts("#compdef sizeprof\n\n_sizeprof() {\n    local -a names=(");
    for (const sp_command *const *command = sp_commands + 1; *command; command++) {
        printf("        '%s:", (*command)->name);
        print_zsh_text((*command)->summary);
        puts("'");
    }
    puts("    )\n"
         "    if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then\n"
         "        _describe -t commands command names\n"
         "        _files\n"
         "        return 0\n"
         "    fi\n"
         "    case $words[2] in");
    print_cases(print_zsh_case);
    puts("}\n\n_sizeprof \"$@\"");
}
