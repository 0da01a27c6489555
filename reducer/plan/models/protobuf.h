// Protobuf for the readers: metered, with damage recorded as the builder's error.
#pragma once
#include "reducer/plan/models/builder.h"
#include "runtime/protobuf/cursor.h"

bool sp_builder_pb_next(sp_builder *builder, rt_pb_cursor *message, rt_pb_field *field);
// Reads on to the next string or message with this number.
bool sp_builder_pb_each(sp_builder *builder, rt_pb_cursor *message, uint32_t number, rt_pb_cursor *bytes);
// A field that does not repeat. An absent one is empty, or 0.
rt_pb_cursor sp_builder_pb_bytes(sp_builder *builder, rt_pb_cursor message, uint32_t number);
uint64_t sp_builder_pb_number(sp_builder *builder, rt_pb_cursor message, uint32_t number);
const char *sp_builder_pb_name(sp_builder *builder, rt_pb_cursor message, uint32_t number);

static inline const char *sp_builder_pb_text(sp_builder *builder, rt_pb_cursor bytes) {
    return sp_builder_name(builder, bytes.at, rt_pb_size(bytes));
}
