#include "cli/command.h"

// In the order of --help.
// clang-format off
const sp_command *const sp_commands[] = {
    &sp_breakdown_command,

    // Explore
    &sp_why_command,

    // Shrink
    &sp_advise_command,
    &sp_ops_command,
    &sp_trim_command,
    &sp_reduce_command,
    &sp_build_command,
    &sp_verify_command,

    // Guard
    &sp_save_command,
    &sp_diff_command,
    &sp_check_command,

    NULL,
};
// clang-format on
