#include "tools/bag/compression.h"

#include "tools/bag/disk.h"
#include "tools/bag/error.h"

#include <lz4frame.h>
#include <zstd.h>

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    ZSTD_LEVEL = 1, /* a recorder must keep up */
    MOST_FILE_RATIO = 1000,
    FILE_BLOCK = 256 << 10
};

const char *const bag_compression_names[] = {"none", "zstd", "lz4", NULL};

bool compression_named(struct slice name, bag_compression *compression)
{
    *compression = slice_is(name, "zstd") ? BAG_ZSTD : slice_is(name, "lz4") ? BAG_LZ4 : BAG_PLAIN;
    return *compression != BAG_PLAIN || name.size == 0;
}

bool compress_chunk(struct compressor *compressor, bag_compression compression, struct slice input)
{
    struct buffer *output = &compressor->output;
    output->size = 0;
    if (compression == BAG_PLAIN || input.size > MOST_EXPANDED ||
        !buffer_reserve(output, LZ4F_compressFrameBound(input.size, NULL)))
        return false;
    size_t size = SIZE_MAX; /* both libraries' errors are as large */
    if (compression == BAG_LZ4)
        size = LZ4F_compressFrame(output->data, output->capacity, input.data, input.size, NULL);
    else if (compressor->zstd || (compressor->zstd = ZSTD_createCCtx()))
        size = ZSTD_compressCCtx(compressor->zstd, output->data, output->capacity, input.data,
                                 input.size, ZSTD_LEVEL);
    output->size = size < input.size ? size : 0;
    return output->size > 0;
}

void compressor_free(struct compressor *compressor)
{
    ZSTD_freeCCtx(compressor->zstd);
    buffer_free(&compressor->output);
}

static ridl_status expand_zstd(struct slice input, size_t most, struct buffer *output)
{
    size_t size = ZSTD_decompress(output->data, most, input.data, input.size);
    if (ZSTD_isError(size))
        return bag_fail(RIDL_INVALID, "zstd cannot expand it to %zu bytes: %s", most,
                        ZSTD_getErrorName(size));
    output->size = size;
    return RIDL_OK;
}

static ridl_status expand_lz4(struct slice input, size_t most, struct buffer *output)
{
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        return bag_fail_memory();
    size_t result = 0;
    for (bool has_moved = true; input.size > 0 && has_moved && !LZ4F_isError(result);) {
        size_t made = most - output->size, used = input.size;
        result = LZ4F_decompress(context, output->data + output->size, &made, input.data, &used,
                                 &(LZ4F_decompressOptions_t){.stableDst = 1});
        output->size += made;
        take_bytes(&input, used);
        has_moved = made || used;
    }
    LZ4F_freeDecompressionContext(context);
    if (result == 0)
        return RIDL_OK;
    return bag_fail(RIDL_INVALID, "lz4 cannot expand it to %zu bytes: %s", most,
                    LZ4F_isError(result) ? LZ4F_getErrorName(result) : "it does not end there");
}

static ridl_status make_room(struct buffer *output, uint64_t size)
{
    output->size = 0;
    if (size > MOST_EXPANDED)
        return bag_fail(RIDL_INVALID,
                        "it would expand to %" PRIu64 " bytes, and the limit is %d MiB", size,
                        MOST_EXPANDED >> 20);
    return buffer_reserve(output, size) ? RIDL_OK : bag_fail_memory();
}

ridl_status expand_chunk(bag_compression compression, struct slice input, uint64_t size,
                         struct buffer *output)
{
    ridl_status status = make_room(output, size);
    if (status == RIDL_OK)
        status = (compression == BAG_LZ4 ? expand_lz4 : expand_zstd)(input, size, output);
    if (status == RIDL_OK && output->size != size)
        return bag_fail(RIDL_INVALID, "it expands to %zu bytes, not the %" PRIu64 " that it states",
                        output->size, size);
    return status;
}

ridl_status expand_message(struct slice input, struct buffer *output)
{
    unsigned long long size = ZSTD_getFrameContentSize(input.data, input.size);
    if (size == ZSTD_CONTENTSIZE_ERROR)
        return bag_fail(RIDL_INVALID, "its zstd header is malformed");
    if (size == ZSTD_CONTENTSIZE_UNKNOWN) /* pages that stay untouched cost nothing */
        size = MOST_EXPANDED;
    ridl_status status = make_room(output, size);
    return status == RIDL_OK ? expand_zstd(input, size, output) : status;
}

static ridl_status expand_blocks(ZSTD_DCtx *context, uint8_t *blocks, struct expansion *file)
{
    uint64_t made = 0, most = MAX(MOST_EXPANDED, file->size * MOST_FILE_RATIO);
    ZSTD_inBuffer in = {blocks, 0, 0};
    for (size_t wanted = 1; wanted || file->offset < file->size;) {
        if (in.pos == in.size && file->offset < file->size) {
            file->show(file->path, file->offset, file->size);
            ssize_t got = pread(file->input, blocks, FILE_BLOCK, (off_t)file->offset);
            if (got < 0)
                return bag_fail_errno("cannot read it");
            in = (ZSTD_inBuffer){blocks, (size_t)got, 0};
        }
        ZSTD_outBuffer out = {blocks + FILE_BLOCK, FILE_BLOCK, 0};
        size_t before = in.pos;
        wanted = ZSTD_decompressStream(context, &out, &in);
        file->offset += in.pos - before;
        if (ZSTD_isError(wanted))
            return bag_fail(RIDL_INVALID, "zstd cannot expand it: %s", ZSTD_getErrorName(wanted));
        if (in.pos == before && out.pos == 0)
            return bag_fail(RIDL_INVALID, "the compressed file is cut short");
        if (made + out.pos > most)
            return bag_fail(RIDL_LIMIT,
                            "it expands more than %d times; if that is right, unpack it with zstd",
                            MOST_FILE_RATIO);
        if (!disk_write(NULL, file->output, made, &(struct iovec){out.dst, out.pos}, 1))
            return bag_fail_errno("cannot expand it into a temporary file (see TMPDIR)");
        made += out.pos;
    }
    return RIDL_OK;
}

ridl_status expand_file(struct expansion *file)
{
    struct buffer blocks = {0};
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ridl_status status = context && buffer_reserve(&blocks, 2 * FILE_BLOCK)
                             ? expand_blocks(context, blocks.data, file)
                             : bag_fail_memory();
    ZSTD_freeDCtx(context);
    buffer_free(&blocks);
    return status;
}
