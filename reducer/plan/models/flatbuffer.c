#include "reducer/plan/models/flatbuffer.h"

#include "support/cursor.h"

enum { OFFSET_SIZE = 4, VTABLE_HEADER_SIZE = 4 };

static bool fits(sp_builder *builder, size_t at, size_t size) {
    if (!sp_fits(at, size, builder->size))
        sp_builder_fail_at(builder, MIN(at, builder->size));
    return sp_builder_spend(builder, 1);
}

static uint64_t read_number(sp_builder *builder, size_t at, unsigned width) {
    if (!fits(builder, at, width))
        return 0;
    sp_cursor number = sp_cursor_new(builder->data + at, width);
    return sp_cursor_uint(&number, width);
}

// An offset counts from its own place.
static size_t follow(sp_builder *builder, size_t at) {
    return at + read_number(builder, at, OFFSET_SIZE);
}

static const char *read_string(sp_builder *builder, size_t at) {
    size_t size = at ? read_number(builder, at, OFFSET_SIZE) : 0;
    if (!size || !fits(builder, at + OFFSET_SIZE, size))
        return sp_builder_name(builder, "", 0);
    return sp_builder_name(builder, builder->data + at + OFFSET_SIZE, size);
}

// Where the field lies, or 0 if the table lacks it.
static size_t find_field(sp_builder *builder, sp_fb_table table, unsigned slot) {
    if (!table)
        return 0;
    size_t vtable = table - (size_t)(int32_t)read_number(builder, table, OFFSET_SIZE);
    size_t entry = VTABLE_HEADER_SIZE + 2 * (size_t)slot;
    if (entry + 2 > read_number(builder, vtable, 2))
        return 0;
    size_t offset = read_number(builder, vtable + entry, 2);
    return offset ? table + offset : 0;
}

bool sp_fb_has_identifier(const uint8_t *data, size_t size, const char *identifier) {
    return size >= 8 && memcmp(data + OFFSET_SIZE, identifier, 4) == 0;
}

sp_fb_table sp_fb_root(sp_builder *builder) {
    return follow(builder, 0);
}

sp_fb_table sp_fb_root_at(sp_builder *builder, size_t start) {
    return follow(builder, start);
}

uint64_t sp_fb_number(sp_builder *builder, sp_fb_table table, unsigned slot, unsigned width) {
    size_t at = find_field(builder, table, slot);
    return at ? read_number(builder, at, width) : 0;
}

int64_t sp_fb_signed(sp_builder *builder, sp_fb_table table, unsigned slot, unsigned width, int64_t absent) {
    size_t at = find_field(builder, table, slot);
    return at ? (int64_t)sp_sign_extend(read_number(builder, at, width), 8 * width) : absent;
}

sp_fb_table sp_fb_member(sp_builder *builder, sp_fb_table table, unsigned slot, unsigned tag) {
    return sp_fb_number(builder, table, slot, 1) == tag ? sp_fb_child(builder, table, slot + 1) : 0;
}

sp_fb_table sp_fb_child(sp_builder *builder, sp_fb_table table, unsigned slot) {
    size_t at = find_field(builder, table, slot);
    return at ? follow(builder, at) : 0;
}

const char *sp_fb_string(sp_builder *builder, sp_fb_table table, unsigned slot) {
    return read_string(builder, sp_fb_child(builder, table, slot));
}

sp_fb_vector sp_fb_list(sp_builder *builder, sp_fb_table table, unsigned slot) {
    size_t at = sp_fb_child(builder, table, slot);
    if (!at)
        return (sp_fb_vector){0};
    return (sp_fb_vector){.at = at + OFFSET_SIZE, .count = (uint32_t)read_number(builder, at, OFFSET_SIZE)};
}

sp_fb_table sp_fb_table_at(sp_builder *builder, sp_fb_vector vector, uint64_t index) {
    if (index < vector.count)
        return follow(builder, vector.at + index * OFFSET_SIZE);
    sp_builder_fail_at(builder, MIN(vector.at, builder->size));
    return 0;
}

bool sp_fb_next_number(sp_builder *builder, sp_fb_vector *vector, unsigned width, uint64_t *number) {
    if (!vector->count)
        return false;
    *number = read_number(builder, vector->at, width);
    vector->at += width;
    vector->count--;
    return sp_builder_ok(builder);
}

bool sp_fb_next_table(sp_builder *builder, sp_fb_vector *vector, sp_fb_table *table) {
    size_t at = vector->at;
    uint64_t offset;
    if (!sp_fb_next_number(builder, vector, OFFSET_SIZE, &offset))
        return false;
    *table = at + offset;
    return true;
}

bool sp_fb_next_string(sp_builder *builder, sp_fb_vector *vector, const char **string) {
    size_t at;
    if (!sp_fb_next_table(builder, vector, &at))
        return false;
    *string = read_string(builder, at);
    return sp_builder_ok(builder);
}
