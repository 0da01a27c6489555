#include "reducer/plan/models/protobuf.h"

bool sp_builder_pb_next(sp_builder *builder, rt_pb_cursor *message, rt_pb_field *field) {
    if (sp_builder_spend(builder, 1) && rt_pb_next(message, field))
        return true;
    if (message->failed)
        sp_builder_fail_at(builder, (size_t)(message->at - builder->data));
    return false;
}

bool sp_builder_pb_each(sp_builder *builder, rt_pb_cursor *message, uint32_t number, rt_pb_cursor *bytes) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, message, &field))
        if (field.number == number && field.wire == RT_PB_BYTES) {
            *bytes = field.bytes;
            return true;
        }
    return false;
}

rt_pb_cursor sp_builder_pb_bytes(sp_builder *builder, rt_pb_cursor message, uint32_t number) {
    rt_pb_cursor bytes = {0};
    sp_builder_pb_each(builder, &message, number, &bytes);
    return bytes;
}

uint64_t sp_builder_pb_number(sp_builder *builder, rt_pb_cursor message, uint32_t number) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &message, &field))
        if (field.number == number)
            return field.value;
    return 0;
}

const char *sp_builder_pb_name(sp_builder *builder, rt_pb_cursor message, uint32_t number) {
    return sp_builder_pb_text(builder, sp_builder_pb_bytes(builder, message, number));
}
