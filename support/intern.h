// Gives equal texts one copy and one small number, counting from zero in the order in which they first come.
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct sp_interner sp_interner;

sp_interner *sp_interner_new(void);
void sp_interner_free(sp_interner *interner); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_interner, sp_interner_free)

// The text's number. A new text is copied.
uint32_t sp_interner_add(sp_interner *interner, const char *text);

// Several threads may call these while none adds.
bool sp_interner_find(const sp_interner *interner, const char *text, uint32_t *number);
const char *sp_interner_text(const sp_interner *interner, uint32_t number); // Lives as long as the interner.
uint32_t sp_interner_count(const sp_interner *interner);
