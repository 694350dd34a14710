/* The compression of chunks, messages and whole files. */
#ifndef RIDL_TOOLS_BAG_COMPRESSION_H
#define RIDL_TOOLS_BAG_COMPRESSION_H

#include "tools/bag/bytes.h"
#include "tools/bag/reader.h"

enum {
    MOST_EXPANDED = 256 << 20 /* of one chunk or message; anything larger is stored as it is */
};

/* From MCAP's name, in which none is "". */
bool compression_named(struct slice name, bag_compression *compression);

struct compressor {
    struct ZSTD_CCtx_s *zstd;
    struct buffer output;
};

/* Into the compressor's output. False if that would be no smaller, or there is no memory. */
bool compress_chunk(struct compressor *compressor, bag_compression compression, struct slice input);
void compressor_free(struct compressor *compressor);

/* Fails unless it comes to exactly `size` bytes. */
ridl_status expand_chunk(bag_compression compression, struct slice input, uint64_t size,
                         struct buffer *output);

static inline bool is_zstd(const void *data, size_t size)
{
    return size >= 4 && memcmp(data, "\x28\xb5\x2f\xfd", 4) == 0;
}

ridl_status expand_message(struct slice input, struct buffer *output);

struct expansion {
    const char *path;
    int input, output;
    uint64_t offset, size; /* of the input */
    bag_show *show;
};

/* RIDL_INVALID is damage at `offset`; what lay before it has been written. */
ridl_status expand_file(struct expansion *file);

#endif
