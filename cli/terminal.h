// What the program knows of the user's terminal, and its messages on stderr.
#pragma once
#include "reports/render/render.h"

// How to write to stdout. COLUMNS overrides the terminal's width, and NO_COLOR turns colour off.
sp_output sp_terminal_output(void);

// One line on stderr: "sizeprof: PREFIXMESSAGE". Whatever bytes the message holds, it stays text.
void sp_terminal_message(const char *prefix, const char *message);

// If stderr is a terminal, shows the step named to sp_progress once a second has passed.
void sp_terminal_start_progress(void);

// Erases the progress line for good. Call it before any output.
void sp_terminal_stop_progress(void);
