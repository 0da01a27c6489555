// From the words of a command line to an sp_call.
#pragma once
#include "cli/command.h"
#include "reports/answers/query.h"

// A command's own flags and then its common ones, as GOptionEntry.
GArray *sp_flags_list(const sp_command *command);

typedef struct {
    sp_call call;
    sp_query query;
    bool wants_help; // If so, the call is incomplete.
    GArray *entries;
    char **words;
} sp_flags;

// `words` follow the command's name. Clear `flags` afterwards, whether or not this succeeded.
bool sp_flags_parse(sp_flags *flags, const sp_command *command, char **words, GError **error);
void sp_flags_clear(sp_flags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_flags, sp_flags_clear)
