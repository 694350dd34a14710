#include "runtime/message/frames.h"

#include "runtime/message/builder.h"
#include "transport/os/error.h"

#include <ridl/reflect.h>

#include <stdlib.h>

/* A field's annotation is more particular than the interface's. With no `field`, any field's will
 * do, as the role's one field is then the message itself. */
static const char *frame_for(const ridl_contract *contract, ridl_role role, const char *field)
{
    const char *frame = NULL;
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const ridl_annotation *row = &contract->annotations[i];
        if (strcmp(row->key, "frame") != 0 || !row->value)
            continue;
        if (!row->field)
            frame = row->value;
        else if (row->role == role && (!field || strcmp(row->field, field) == 0))
            return row->value;
    }
    return frame;
}

/* False if the type has no header. */
static bool add_rule(struct frame_rules *frames, const ridl_type *type, size_t base,
                     const char *frame)
{
    size_t offset;
    bool is_header = strcmp(type->name, "std_msgs/msg/Header") == 0;
    const ridl_field *field =
        ridl_find_field(type, is_header ? "frame_id" : "header.frame_id", &offset);
    if (!field || field->item != RIDL_ITEM_STRING || field->shape != RIDL_SHAPE_SINGLE)
        return false;
    if (frame && *frame)
        frames->rules[frames->count++] =
            (struct frame_rule){field, frame, (uint32_t)strlen(frame), (uint32_t)(base + offset)};
    return true;
}

ridl_status frames_open(struct frame_rules *frames, const ridl_contract *contract, ridl_role role)
{
    const ridl_type *type = contract->types[role];
    *frames = (struct frame_rules){0};
    if (!type || !frame_for(contract, role, NULL))
        return RIDL_OK;
    frames->rules = calloc(type->field_count + 1, sizeof *frames->rules);
    if (!frames->rules)
        return fail_errno("cannot prepare messages of %s", type->name);
    if (add_rule(frames, type, 0, frame_for(contract, role, NULL)))
        return RIDL_OK;
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count; field++)
        if (field->type && field->shape == RIDL_SHAPE_SINGLE)
            add_rule(frames, field->type, field->offset, frame_for(contract, role, field->name));
    return RIDL_OK;
}

void frames_close(struct frame_rules *frames)
{
    free(frames->rules);
    *frames = (struct frame_rules){0};
}

size_t frames_room(const struct frame_rules *frames)
{
    size_t room = 0;
    for (size_t i = 0; i < frames->count; i++)
        room += frames->rules[i].length + 1;
    return room;
}

ridl_status frames_apply(const struct frame_rules *frames, void *message)
{
    for (const struct frame_rule *rule = frames->rules; rule < frames->rules + frames->count;
         rule++) {
        struct handle *handle = (void *)((char *)message + rule->offset);
        if (handle->count == 0) {
            struct builder *builder = builder_of(message);
            ridl_status status =
                builder ? build_text(builder, rule->field, handle, rule->frame, rule->length)
                        : RIDL_INVALID;
            if (status != RIDL_OK)
                return status;
            continue;
        }
        const char *given = ridl_untyped_items(message, handle);
        if (!given)
            return RIDL_INVALID;
        /* Byte by byte: a wider load of what was just written would wait for those stores. */
        bool same = handle->count == rule->length;
        for (uint32_t i = 0; same && i < rule->length; i++)
            same = given[i] == rule->frame[i];
        if (!same)
            return fail(RIDL_INVALID,
                        "the contract's @frame is '%s', and the message's frame_id is "
                        "'%.128s'; it was not sent",
                        rule->frame, given);
    }
    return RIDL_OK;
}
