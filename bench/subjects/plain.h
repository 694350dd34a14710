/* The messages as fixed-size C structs, for subjects that move bytes and have no strings. */
#ifndef RIDL_BENCH_SUBJECTS_PLAIN_H
#define RIDL_BENCH_SUBJECTS_PLAIN_H

#include "bench/subjects/payload.h"

struct plain_header {
    struct {
        int32_t sec;
        uint32_t nanosec;
    } stamp;
    char frame_id[16];
};

struct plain_pose {
    struct plain_header header;
    struct {
        struct {
            double x, y, z;
        } position;
        struct {
            double x, y, z, w;
        } orientation;
    } pose;
};
_Static_assert(sizeof(struct plain_pose) == POSE_BYTES, "the size that is reported");

struct plain_frame {
    struct plain_header header;
    uint32_t height, width;
    char encoding[16];
    uint8_t is_bigendian;
    uint32_t step;
    uint64_t size;
    uint8_t data[];
};

static inline size_t plain_size(const struct stream *stream)
{
    return stream->bytes + (stream->kind == MESSAGE_FRAME ? sizeof(struct plain_frame) : 0);
}

static inline void plain_pose_write(struct plain_pose *pose, uint64_t number)
{
    memcpy(pose->header.frame_id, POSE_FRAME_ID, sizeof POSE_FRAME_ID);
    POSE_WRITE(pose, number);
}

static inline uint64_t plain_pose_check(const struct plain_pose *pose)
{
    uint64_t number = STAMP_NUMBER(pose);
    POSE_CHECK(pose, number, pose->header.frame_id);
    return number;
}

static inline void plain_frame_write(struct plain_frame *frame, const struct stream *stream,
                                     uint64_t number)
{
    memcpy(frame->header.frame_id, FRAME_FRAME_ID, sizeof FRAME_FRAME_ID);
    memcpy(frame->encoding, stream->encoding, sizeof stream->encoding);
    frame->size = stream->bytes;
    FRAME_WRITE(frame, number, stream, frame->data);
}

static inline uint64_t plain_frame_check(const struct plain_frame *frame,
                                         const struct stream *stream)
{
    uint64_t number = STAMP_NUMBER(frame);
    FRAME_CHECK(frame, number, stream, frame->header.frame_id, frame->encoding, frame->data,
                frame->size);
    return number;
}

#endif
