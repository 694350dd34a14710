/* What @frame asks of the messages of one role: that each header's frame_id is that frame. */
#ifndef RIDL_RUNTIME_MESSAGE_FRAMES_H
#define RIDL_RUNTIME_MESSAGE_FRAMES_H

#include <ridl/descriptor.h>
#include <ridl/status.h>

struct frame_rules {
    size_t count;
    struct frame_rule {
        const ridl_field *field;
        const char *frame;
        uint32_t length;
        uint32_t offset; /* of the frame_id */
    } * rules;
};

ridl_status frames_open(struct frame_rules *frames, const ridl_contract *contract, ridl_role role);
void frames_close(struct frame_rules *frames);

/* The room that frames_apply may take. */
size_t frames_room(const struct frame_rules *frames);

/* Fills an empty frame_id of a loan, and refuses a different one. */
ridl_status frames_apply(const struct frame_rules *frames, void *message);

#endif
