/* What every subject writes and checks. Each value follows from the message's number, so a stale
 * or torn message is caught. The macros serve any struct with the field names of ROS 2; strings
 * and sequences differ between subjects, and are the adapter's to set and to find. */
#ifndef RIDL_BENCH_SUBJECTS_PAYLOAD_H
#define RIDL_BENCH_SUBJECTS_PAYLOAD_H

#include "bench/subjects/subject.h"

#include <string.h>

#define POSE_FRAME_ID "map"
#define FRAME_FRAME_ID "camera"

enum {
    POSE_BYTES = 80,  /* the stamp, 16 for the frame's name, and seven doubles */
    PIXEL_BYTES = 4,  /* of a depth frame, and what is touched at each end of any frame */
    NANOSEC_BITS = 29 /* stays below a second */
};

#define STAMP_WRITE(message, number)                                                               \
    ((message)->header.stamp.sec = (int32_t)((number) >> NANOSEC_BITS),                            \
     (message)->header.stamp.nanosec = (uint32_t)(number) & ((1U << NANOSEC_BITS) - 1))

#define STAMP_NUMBER(message)                                                                      \
    ((uint64_t)(message)->header.stamp.sec << NANOSEC_BITS | (message)->header.stamp.nanosec)

/* Applies `each(field, value)` to each number of a pose, or of a frame. */
/* clang-format off */
#define POSE_FIELDS(each, message, number)                                                         \
    each((message)->pose.position.x, pose_value(number, 1))                                        \
    each((message)->pose.position.y, pose_value(number, 2))                                        \
    each((message)->pose.position.z, pose_value(number, 3))                                        \
    each((message)->pose.orientation.x, pose_value(number, 4))                                     \
    each((message)->pose.orientation.y, pose_value(number, 5))                                     \
    each((message)->pose.orientation.z, pose_value(number, 6))                                     \
    each((message)->pose.orientation.w, pose_value(number, 7))

#define FRAME_FIELDS(each, message, stream)                                                        \
    each((message)->height, (stream)->height)                                                      \
    each((message)->width, (stream)->width)                                                        \
    each((message)->is_bigendian, 0)                                                               \
    each((message)->step, (stream)->step)
/* clang-format on */

#define FIELD_WRITE(field, value) (field) = (value);
#define FIELD_CHECK(field, value) payload_require((field) == (value), #field);

#define POSE_WRITE(message, number)                                                                \
    do {                                                                                           \
        STAMP_WRITE(message, number);                                                              \
        POSE_FIELDS(FIELD_WRITE, message, number)                                                  \
    } while (0)

#define POSE_CHECK(message, number, frame_id)                                                      \
    do {                                                                                           \
        TEXT_CHECK(frame_id, POSE_FRAME_ID);                                                       \
        POSE_FIELDS(FIELD_CHECK, message, number)                                                  \
    } while (0)

#define FRAME_WRITE(message, number, stream, pixels)                                               \
    do {                                                                                           \
        STAMP_WRITE(message, number);                                                              \
        FRAME_FIELDS(FIELD_WRITE, message, stream)                                                 \
        pixels_write(pixels, stream, number);                                                      \
    } while (0)

#define FRAME_CHECK(message, number, stream, frame_id, format, pixels, size)                       \
    do {                                                                                           \
        TEXT_CHECK(frame_id, FRAME_FRAME_ID);                                                      \
        encoding_check(format, stream);                                                            \
        FRAME_FIELDS(FIELD_CHECK, message, stream)                                                 \
        FIELD_CHECK(size, (stream)->bytes)                                                         \
        pixels_check(pixels, stream, number);                                                      \
    } while (0)

#define TEXT_CHECK(text, literal) text_check(text, literal, sizeof(literal))

static inline void payload_require(bool holds, const char *what)
{
    if (!holds)
        subject_fail("a message arrived corrupted: %s is wrong", what);
}

/* A message's number is twice its place in the stream, plus one if it is the turn's last. */
static inline uint64_t number_of(uint64_t place, bool last)
{
    return place << 1 | last;
}

static inline uint64_t place_of(uint64_t number)
{
    return number >> 1;
}

enum answer {
    ANSWER_PROGRESS = 1,
    ANSWER_RESULT /* or a query's response */
};

/* Unlike that of any request, or of any other answer. */
static inline uint64_t answer_number(uint64_t request, enum answer answer)
{
    return request | (uint64_t)answer << 48;
}

static inline void answer_check(uint64_t number, uint64_t request, enum answer answer)
{
    if (number != answer_number(request, answer))
        subject_fail("a call was given the wrong answer");
}

static inline double pose_value(uint64_t number, int field)
{
    return (double)(int64_t)number + field;
}

static inline void text_check(const char *text, const char *expected, size_t size)
{
    payload_require(text && memcmp(text, expected, size) == 0, "a string");
}

static inline void encoding_check(const char *text, const struct stream *stream)
{
    payload_require(text && strcmp(text, stream->encoding) == 0, "a string");
}

/* When this thread last worked on all the pixels of a frame. The hand-off lasts from the end of
 * the writer's span to the start of the reader's, so FRAME_WRITE is an adapter's last step before
 * it publishes, and FRAME_CHECK its first once it has the message. */
struct pixel_span {
    int64_t start, end;
};
extern _Thread_local struct pixel_span pixel_span;

void all_pixels_write(uint8_t *pixels, size_t bytes, uint64_t number);
void all_pixels_check(const uint8_t *pixels, size_t bytes, uint64_t number);

static inline void pixels_write(uint8_t *pixels, const struct stream *stream, uint64_t number)
{
    size_t bytes = stream->bytes;
    if (stream->whole) {
        all_pixels_write(pixels, bytes, number);
        return;
    }
    uint32_t first = (uint32_t)number, last = ~first;
    memcpy(pixels, &first, PIXEL_BYTES);
    memcpy(pixels + bytes - PIXEL_BYTES, &last, PIXEL_BYTES);
}

static inline void pixels_check(const uint8_t *pixels, const struct stream *stream, uint64_t number)
{
    size_t bytes = stream->bytes;
    payload_require(pixels != NULL, "the pixel data");
    if (stream->whole) {
        all_pixels_check(pixels, bytes, number);
        return;
    }
    uint32_t first, last;
    memcpy(&first, pixels, PIXEL_BYTES);
    memcpy(&last, pixels + bytes - PIXEL_BYTES, PIXEL_BYTES);
    payload_require(first == (uint32_t)number, "the first pixel");
    payload_require(last == ~(uint32_t)number, "the last pixel");
}

#endif
