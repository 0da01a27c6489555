// Long work names its current step here. Whether and how that is shown is up to the program.
#pragma once

// `step` lasts as long as the program, as a literal does: "decoding instructions".
void sp_progress(const char *step);

// The step last named, or NULL. May be called from any thread.
const char *sp_progress_step(void);
