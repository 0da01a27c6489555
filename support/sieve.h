// Tells which of many texts a glob could match, without reading them. Each text is known by the triples of
// neighbouring characters in it, whatever their case, at a cost of 16 bytes. Texts with neighbouring
// numbers are not told apart, so they had best be alike.
#pragma once
#include <glib.h>
#include <stdint.h>

typedef struct sp_sieve sp_sieve;

// For texts that are numbered from zero.
sp_sieve *sp_sieve_new(uint32_t count);
void sp_sieve_free(sp_sieve *sieve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_sieve, sp_sieve_free)

void sp_sieve_add(sp_sieve *sieve, uint32_t number, const char *text, size_t length);

// The numbers of all texts that any of the globs matches, and of a few others: uint32_t, ascending.
GArray *sp_sieve_candidates(const sp_sieve *sieve, const char *const *globs, size_t glob_count);
