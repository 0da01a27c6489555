// Bounded access to FlatBuffers. A table is its offset in the builder's file, and 0 is an absent table, whose
// fields are all absent in turn. A read outside the file fails the builder and gives 0 or "".
#pragma once
#include "reducer/plan/models/builder.h"

typedef size_t sp_fb_table;

typedef struct {
    size_t at;
    uint32_t count;
} sp_fb_vector;

bool sp_fb_has_identifier(const uint8_t *data, size_t size, const char *identifier);
sp_fb_table sp_fb_root(sp_builder *builder);
sp_fb_table sp_fb_root_at(sp_builder *builder, size_t start); // Of a buffer that follows a header.

// Fields go by slot: their place in the schema, where a union takes two.
uint64_t sp_fb_number(sp_builder *builder, sp_fb_table table, unsigned slot, unsigned width);
// A signed field, with the default that its schema gives it.
int64_t sp_fb_signed(sp_builder *builder, sp_fb_table table, unsigned slot, unsigned width, int64_t absent);
// The table that the union at `slot` holds, or 0 if it holds another member than `tag`.
sp_fb_table sp_fb_member(sp_builder *builder, sp_fb_table table, unsigned slot, unsigned tag);
const char *sp_fb_string(sp_builder *builder, sp_fb_table table, unsigned slot);
sp_fb_table sp_fb_child(sp_builder *builder, sp_fb_table table, unsigned slot);
sp_fb_vector sp_fb_list(sp_builder *builder, sp_fb_table table, unsigned slot);

// An index beyond the vector is damage.
sp_fb_table sp_fb_table_at(sp_builder *builder, sp_fb_vector vector, uint64_t index);

// Each takes the first element off the vector. They return false at its end, and once the builder has failed.
bool sp_fb_next_table(sp_builder *builder, sp_fb_vector *vector, sp_fb_table *table);
bool sp_fb_next_string(sp_builder *builder, sp_fb_vector *vector, const char **string);
bool sp_fb_next_number(sp_builder *builder, sp_fb_vector *vector, unsigned width, uint64_t *number);
