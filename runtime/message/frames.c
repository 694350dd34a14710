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

static bool add_rule(struct frame_rules *frames, struct frame_rule rule)
{
    if (__builtin_popcountl(frames->count) <= 1) { /* it doubles */
        void *grown = reallocarray(frames->rules, 2 * frames->count + 1, sizeof rule);
        if (!grown)
            return false;
        frames->rules = grown;
    }
    frames->rules[frames->count++] = rule;
    return true;
}

static bool holds_one_message(const ridl_field *field)
{
    return field->type && field->shape == RIDL_SHAPE_SINGLE;
}

/* For a message's own header, or with none for those of the messages in it. False: no memory. */
static bool add_rules(struct frame_rules *frames, const ridl_type *type, size_t base,
                      const char *frame)
{
    if (!frame || !*frame || !(type->flags & RIDL_TYPE_HAS_HANDLES))
        return true;
    size_t offset;
    bool is_header = strcmp(type->name, "std_msgs/msg/Header") == 0;
    const ridl_field *id =
        ridl_find_field(type, is_header ? "frame_id" : "header.frame_id", &offset);
    if (id && id->item == RIDL_ITEM_STRING && id->shape == RIDL_SHAPE_SINGLE)
        return add_rule(frames, (struct frame_rule){id, frame, (uint32_t)strlen(frame),
                                                    (uint32_t)(base + offset)});
    for (uint32_t i = 0; i < type->field_count; i++) {
        const ridl_field *field = &type->fields[i];
        if (holds_one_message(field) &&
            !add_rules(frames, field->type, base + field->offset, frame))
            return false;
    }
    return true;
}

/* The struct of a role's several fields. No .msg file can have a '_' in its name. */
static bool is_wrapper(const ridl_type *type)
{
    const char *name = strstr(type->name, "/msg/");
    return name && strchr(name, '_');
}

ridl_status frames_open(struct frame_rules *frames, const ridl_contract *contract, ridl_role role)
{
    const ridl_type *type = contract->types[role];
    *frames = (struct frame_rules){0};
    if (!type)
        return RIDL_OK;
    bool added = is_wrapper(type) || add_rules(frames, type, 0, frame_for(contract, role, NULL));
    for (uint32_t i = 0; added && is_wrapper(type) && i < type->field_count; i++) {
        const ridl_field *field = &type->fields[i];
        added = !holds_one_message(field) || add_rules(frames, field->type, field->offset,
                                                       frame_for(contract, role, field->name));
    }
    return added ? RIDL_OK : fail_errno("cannot prepare messages of %s", type->name);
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
