// --help, and the texts that it shares with the manual page.
#pragma once
#include "cli/command.h"

extern const char *const sp_dimension_help[SP_DIM_COUNT];
extern const char sp_sizes_help[], sp_status_help[];

// "sizeprof diff OLD NEW". The caller frees it.
char *sp_help_usage(const sp_command *command);

// A command's whole description, and all its examples. The caller frees them.
char *sp_help_description(const sp_command *command);
char *sp_help_examples(const sp_command *command);

// "-n, --rows ROWS". The caller frees it.
char *sp_help_flag(const GOptionEntry *entry);

// What the flag does, and whether it repeats. The caller frees it.
char *sp_help_flag_text(const GOptionEntry *entry);

// To stdout. The help of the breakdown is that of the whole program.
void sp_help_print(const sp_command *command);
