/* Messages to and from CDR, the bytes that ROS 2 sends and records.
 *
 * A payload begins with its 4-byte header and may lie at any address. Encoding writes little-endian
 * CDR, as ROS 2 does. Decoding reads either byte order, allows 3 bytes of padding at the end, and
 * checks every length and bound: a malformed payload is RIDL_INVALID, with the field and the
 * offset. Nothing blocks. Any number of threads may use one codec at once. */
#ifndef RIDL_CDR_H
#define RIDL_CDR_H

#include <ridl/descriptor.h>
#include <ridl/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ridl_codec ridl_codec;

/* Works out, once, how to convert messages of `type`, which must outlive the codec. */
RIDL_API ridl_status ridl_codec_open(const ridl_type *type, ridl_codec **codec);
RIDL_API void ridl_codec_close(ridl_codec *codec);

/* The bytes that a whole loaned, taken or heap message takes as CDR. Bulk data is not read. */
RIDL_API ridl_status ridl_cdr_size(const ridl_codec *codec, const void *message, size_t *size);

/* RIDL_NO_ROOM if it takes more than `capacity`. `*size` is what it takes, either way. */
RIDL_API ridl_status ridl_cdr_encode(const ridl_codec *codec, const void *message, void *buffer,
                                     size_t capacity, size_t *size);

/* Checks the whole payload, and gives the room to ask of a loan that is to hold it. */
RIDL_API ridl_status ridl_cdr_room(const ridl_codec *codec, const void *payload, size_t size,
                                   size_t *room);

/* Sets every field of a message that is on loan. If this fails, so does publishing it. */
RIDL_API ridl_status ridl_cdr_decode(const ridl_codec *codec, const void *payload, size_t size,
                                     void *loan);

/* Starts as all zeros. The caller ends it with ridl_free(heap.message). */
typedef struct ridl_heap_message {
    void *message; /* as from ridl_clone */
    size_t capacity;
} ridl_heap_message;

/* Replaces the heap's message, which may have been of any type. Allocates only when its memory is
 * too small, and then only for a payload that has passed every check. After a failure the message
 * may be replaced or freed, but not read. */
RIDL_API ridl_status ridl_cdr_decode_heap(const ridl_codec *codec, const void *payload, size_t size,
                                          ridl_heap_message *heap);

#ifdef __cplusplus
}
#endif

#endif
