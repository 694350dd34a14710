/* Schemas and channels stand outside the chunks, so that a damaged chunk takes only its own
 * messages with it. */
#include "tools/bag/mcap_write.h"

#include <libdeflate.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    INDEX_ENTRY = 16,
    WRITEBACK = 8 << 20,
    /* Upper bounds, for mcap_size_with. */
    FIXED_BYTES = 512,
    BYTES_A_CHUNK = 96,
    BYTES_A_CHANNEL = 64
};

struct written_chunk {
    int64_t start_time, end_time;
    uint64_t offset, length, index_length, stored_size, size;
    uint32_t channel_count; /* its entries in chunk_channels */
    bag_compression compression;
};

struct chunk_channel {
    uint32_t channel, message_count;
};

struct extent {
    uint64_t offset, length;
};

static size_t begin_record(struct buffer *to, enum mcap_opcode opcode)
{
    put_number(to, opcode, 1);
    return begin_length(to, 8);
}

static void end_record(struct buffer *to, size_t begun)
{
    end_length(to, begun, 8);
}

static void put_compression(struct buffer *to, bag_compression compression)
{
    put_string(to, compression == BAG_PLAIN ? "" : bag_compression_names[compression]);
}

static struct channel_share *shares_of(const struct mcap_file *file)
{
    return ITEMS_OF(file->shares, struct channel_share);
}

/* The head, `middle` and the tail. The size counts them only once all are written. */
static bool write_out(struct mcap_file *file, struct slice middle, struct io_uring *ring)
{
    struct iovec parts[] = {{file->head.data, file->head.size},
                            {NULL, middle.size},
                            {file->tail.data, file->tail.size}};
    memcpy(&parts[1].iov_base, &middle.data, sizeof middle.data);
    uint64_t length = file->head.size + middle.size + file->tail.size;
    file->head.size = file->tail.size = 0;
    errno = ENOMEM;
    if (file->head.failed || file->tail.failed || file->shares.failed || file->schemas.failed ||
        file->definitions.failed || !disk_write(ring, file->fd, file->size, parts, 3))
        return false;
    /* Starting the disk early bounds what a power cut takes, and the wait at the end. */
    uint64_t from = file->size / WRITEBACK * WRITEBACK;
    uint64_t to = (file->size += length) / WRITEBACK * WRITEBACK;
    if (to > from)
        disk_start_writeback(ring, file->fd, from, (unsigned)(to - from));
    return true;
}

bool mcap_create(struct mcap_file *file, char *path, const bag_channel *channels,
                 struct io_uring *ring)
{
    *file = (struct mcap_file){.path = path, .channels = channels};
    file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file->fd < 0)
        return false;
    put_bytes(&file->head, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    size_t record = begin_record(&file->head, MCAP_HEADER);
    put_string(&file->head, "ros2");
    put_string(&file->head, "ridl " RIDL_VERSION);
    end_record(&file->head, record);
    return write_out(file, (struct slice){0}, ring);
}

void mcap_close(struct mcap_file *file)
{
    if (file->path && file->fd >= 0)
        close(file->fd);
    for (size_t i = 0; i < mcap_channel_count(file); i++)
        buffer_free(&shares_of(file)[i].index);
    struct buffer *buffers[] = {&file->shares, &file->schemas,        &file->definitions,
                                &file->chunks, &file->chunk_channels, &file->losses,
                                &file->head,   &file->tail,           NULL};
    for (struct buffer **buffer = buffers; *buffer; buffer++)
        buffer_free(*buffer);
    free(file->path);
    *file = (struct mcap_file){0};
}

/* A record goes into the file now, and into its summary later. */
static void end_kept_record(struct mcap_file *file, size_t begun, struct buffer *kept)
{
    end_record(&file->head, begun);
    size_t start = begun - MCAP_PREFIX_SIZE;
    if (!file->head.failed)
        put_bytes(kept, file->head.data + start, file->head.size - start);
}

static uint16_t add_schema(struct mcap_file *file, const bag_channel *channel)
{
    if (!*channel->type_name)
        return 0;
    for (const bag_channel *other = file->channels; other < channel; other++)
        if (strcmp(other->type_name, channel->type_name) == 0 &&
            strcmp(other->definition, channel->definition) == 0)
            return shares_of(file)[other - file->channels].schema;
    size_t record = begin_record(&file->head, MCAP_SCHEMA);
    put_number(&file->head, ++file->schema_count, 2);
    put_string(&file->head, channel->type_name);
    put_string(&file->head, channel->definition_encoding);
    put_string(&file->head, channel->definition);
    end_kept_record(file, record, &file->schemas);
    return file->schema_count;
}

void mcap_add_channel(struct mcap_file *file, uint32_t repeated)
{
    size_t index = mcap_channel_count(file);
    const bag_channel *channel = &file->channels[index];
    struct channel_share share = {.schema = add_schema(file, channel), .repeated = repeated};
    put_bytes(&file->shares, &share, sizeof share);
    size_t record = begin_record(&file->head, MCAP_CHANNEL);
    put_number(&file->head, index + 1, 2);
    put_number(&file->head, share.schema, 2);
    put_string(&file->head, channel->topic);
    put_string(&file->head, channel->message_encoding);
    put_channel_metadata(&file->head, channel, repeated);
    end_kept_record(file, record, &file->definitions);
}

/* Puts a Message Index for each channel in the tail, and gives their number. */
static uint32_t index_messages(struct mcap_file *file, const struct buffer *records)
{
    struct channel_share *shares = shares_of(file);
    for (size_t offset = 0; offset < records->size;) {
        const struct mcap_message_head *head = (const void *)(records->data + offset);
        uint64_t entry[] = {head->log_time, offset};
        put_bytes(&shares[head->channel - 1].index, entry, INDEX_ENTRY);
        offset += MCAP_PREFIX_SIZE + head->length;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < mcap_channel_count(file); i++) {
        struct buffer *index = &shares[i].index;
        file->tail.failed |= index->failed;
        if (index->size == 0)
            continue;
        size_t record = begin_record(&file->tail, MCAP_MESSAGE_INDEX);
        put_number(&file->tail, i + 1, 2);
        put_number(&file->tail, index->size, 4);
        put_bytes(&file->tail, index->data, index->size);
        end_record(&file->tail, record);
        struct chunk_channel entry = {i, (uint32_t)(index->size / INDEX_ENTRY)};
        file->tail.failed |= !put_bytes(&file->chunk_channels, &entry, sizeof entry);
        index->size = 0;
        count++;
    }
    return count;
}

bool mcap_write_chunk(struct mcap_file *file, const struct chunk *chunk,
                      bag_compression compression, struct slice stored, struct io_uring *ring)
{
    struct buffer *head = &file->head;
    struct written_chunk written = {.start_time = chunk->start_time,
                                    .end_time = chunk->end_time,
                                    .offset = file->size + head->size,
                                    .stored_size = stored.size,
                                    .size = chunk->records.size,
                                    .compression = compression};
    size_t record = begin_record(head, MCAP_CHUNK), channels_before = file->chunk_channels.size;
    put_number(head, (uint64_t)chunk->start_time, 8);
    put_number(head, (uint64_t)chunk->end_time, 8);
    put_number(head, written.size, 8);
    put_number(head, chunk->crc, 4);
    put_compression(head, compression);
    put_number(head, stored.size, 8);
    errno = ENOMEM;
    if (head->failed || file->shares.failed || !buffer_reserve(&file->chunks, sizeof written))
        return false;
    uint64_t length = head->size - record + stored.size;
    memcpy(head->data + record - sizeof length, &length, sizeof length);
    written.length = MCAP_PREFIX_SIZE + length;
    written.channel_count = index_messages(file, &chunk->records);
    written.index_length = file->tail.size;
    if (write_out(file, stored, ring))
        return put_bytes(&file->chunks, &written, sizeof written);
    file->chunk_channels.size = channels_before;
    return false;
}

bool mcap_write_loss(struct mcap_file *file, struct io_uring *ring)
{
    size_t record = begin_record(&file->tail, MCAP_METADATA);
    put_string(&file->tail, LOSS_RECORD);
    size_t map = begin_length(&file->tail, 4);
    for (size_t i = 0; i < mcap_channel_count(file); i++)
        if (shares_of(file)[i].lost)
            put_decimal_pair(&file->tail, file->channels[i].topic, shares_of(file)[i].lost);
    end_length(&file->tail, map, 4);
    end_record(&file->tail, record);
    struct extent extent = {file->size + file->head.size, file->tail.size};
    return write_out(file, (struct slice){0}, ring) &&
           put_bytes(&file->losses, &extent, sizeof extent);
}

uint64_t mcap_size_with(const struct mcap_file *file, const struct chunk *chunk, size_t stored_size)
{
    size_t records =
        COUNT_IN(file->chunks, struct written_chunk) + 2 + COUNT_IN(file->losses, struct extent);
    /* The channels' records bound the topics of two more records of loss, too. */
    return file->size + file->head.size + stored_size +
           (uint64_t)chunk->message_count * INDEX_ENTRY + file->schemas.size +
           3 * file->definitions.size + records * BYTES_A_CHUNK +
           COUNT_IN(file->chunk_channels, struct chunk_channel) * 10 +
           mcap_channel_count(file) * BYTES_A_CHANNEL + FIXED_BYTES;
}

bool mcap_drop_chunk(struct mcap_file *file)
{
    if (file->chunks.size == 0)
        return false;
    file->chunks.size -= sizeof(struct written_chunk);
    const struct written_chunk *last = (const void *)(file->chunks.data + file->chunks.size);
    file->chunk_channels.size -= last->channel_count * sizeof(struct chunk_channel);
    file->size = last->offset;
    const struct extent *losses = ITEMS_OF(file->losses, struct extent);
    while (file->losses.size &&
           losses[COUNT_IN(file->losses, struct extent) - 1].offset >= file->size)
        file->losses.size -= sizeof *losses;
    return true;
}

struct mcap_totals mcap_count(const struct mcap_file *file, uint64_t *counts)
{
    struct mcap_totals totals = {0};
    for (size_t i = 0; i < COUNT_IN(file->chunks, struct written_chunk); i++) {
        const struct written_chunk *chunk = &ITEMS_OF(file->chunks, struct written_chunk)[i];
        totals.start_time = i ? MIN(totals.start_time, chunk->start_time) : chunk->start_time;
        totals.end_time = MAX(totals.end_time, chunk->end_time);
    }
    for (size_t i = 0; i < COUNT_IN(file->chunk_channels, struct chunk_channel); i++) {
        const struct chunk_channel *entry =
            &ITEMS_OF(file->chunk_channels, struct chunk_channel)[i];
        totals.message_count += entry->message_count;
        if (counts)
            counts[entry->channel] += entry->message_count;
    }
    return totals;
}

static void put_schemas(const struct mcap_file *file, struct buffer *to)
{
    put_bytes(to, file->schemas.data, file->schemas.size);
}

static void put_channels(const struct mcap_file *file, struct buffer *to)
{
    put_bytes(to, file->definitions.data, file->definitions.size);
}

static void put_statistics(const struct mcap_file *file, struct buffer *to)
{
    size_t channel_count = mcap_channel_count(file);
    uint64_t *counts = calloc(channel_count + 1, sizeof *counts);
    struct mcap_totals totals = mcap_count(file, counts);
    size_t record = begin_record(to, MCAP_STATISTICS);
    put_number(to, totals.message_count, 8);
    put_number(to, file->schema_count, 2);
    put_number(to, channel_count, 4);
    put_number(to, 0, 4); /* attachments */
    put_number(to, COUNT_IN(file->losses, struct extent), 4);
    put_number(to, COUNT_IN(file->chunks, struct written_chunk), 4);
    put_number(to, (uint64_t)totals.start_time, 8);
    put_number(to, (uint64_t)totals.end_time, 8);
    size_t map = begin_length(to, 4);
    for (size_t i = 0; counts && i < channel_count; i++) {
        put_number(to, i + 1, 2);
        put_number(to, counts[i], 8);
    }
    end_length(to, map, 4);
    end_record(to, record);
    to->failed |= !counts;
    free(counts);
}

static void put_chunk_indexes(const struct mcap_file *file, struct buffer *to)
{
    const struct chunk_channel *entry = ITEMS_OF(file->chunk_channels, struct chunk_channel);
    for (size_t i = 0; i < COUNT_IN(file->chunks, struct written_chunk); i++) {
        const struct written_chunk *chunk = &ITEMS_OF(file->chunks, struct written_chunk)[i];
        size_t record = begin_record(to, MCAP_CHUNK_INDEX);
        put_number(to, (uint64_t)chunk->start_time, 8);
        put_number(to, (uint64_t)chunk->end_time, 8);
        put_number(to, chunk->offset, 8);
        put_number(to, chunk->length, 8);
        size_t map = begin_length(to, 4);
        uint64_t offset = chunk->offset + chunk->length;
        for (uint32_t left = chunk->channel_count; left > 0; left--, entry++) {
            put_number(to, entry->channel + 1, 2);
            put_number(to, offset, 8);
            offset += MCAP_PREFIX_SIZE + 2 + 4 + (uint64_t)entry->message_count * INDEX_ENTRY;
        }
        end_length(to, map, 4);
        put_number(to, chunk->index_length, 8);
        put_compression(to, chunk->compression);
        put_number(to, chunk->stored_size, 8);
        put_number(to, chunk->size, 8);
        end_record(to, record);
    }
}

static void put_loss_indexes(const struct mcap_file *file, struct buffer *to)
{
    for (size_t i = 0; i < COUNT_IN(file->losses, struct extent); i++) {
        size_t record = begin_record(to, MCAP_METADATA_INDEX);
        put_bytes(to, &ITEMS_OF(file->losses, struct extent)[i], sizeof(struct extent));
        put_string(to, LOSS_RECORD);
        end_record(to, record);
    }
}

bool mcap_write_summary(struct mcap_file *file, uint64_t *size, struct io_uring *ring)
{
    static const struct {
        enum mcap_opcode opcode;
        void (*put)(const struct mcap_file *file, struct buffer *to);
    } groups[] = {{MCAP_SCHEMA, put_schemas},
                  {MCAP_CHANNEL, put_channels},
                  {MCAP_STATISTICS, put_statistics},
                  {MCAP_CHUNK_INDEX, put_chunk_indexes},
                  {MCAP_METADATA_INDEX, put_loss_indexes}};
    enum {
        GROUPS = sizeof groups / sizeof *groups
    };
    size_t record = begin_record(&file->head, MCAP_DATA_END);
    put_number(&file->head, 0, 4); /* each chunk has its own CRC */
    end_record(&file->head, record);

    struct buffer *tail = &file->tail;
    uint64_t data_size = file->size, start = data_size + file->head.size, bounds[GROUPS + 1];
    for (size_t i = 0; i <= GROUPS; i++) {
        bounds[i] = start + tail->size;
        if (i < GROUPS)
            groups[i].put(file, tail);
    }
    for (size_t i = 0; i < GROUPS; i++) {
        if (bounds[i] == bounds[i + 1])
            continue;
        record = begin_record(tail, MCAP_SUMMARY_OFFSET);
        put_number(tail, groups[i].opcode, 1);
        put_number(tail, bounds[i], 8);
        put_number(tail, bounds[i + 1] - bounds[i], 8);
        end_record(tail, record);
    }
    put_number(tail, MCAP_FOOTER, 1);
    put_number(tail, MCAP_FOOTER_SIZE - MCAP_PREFIX_SIZE, 8);
    put_number(tail, start, 8);
    put_number(tail, bounds[GROUPS], 8);
    put_number(tail, libdeflate_crc32(0, tail->data, tail->size), 4);
    put_bytes(tail, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    bool is_written =
        write_out(file, (struct slice){0}, ring) && ftruncate(file->fd, (off_t)file->size) == 0;
    *size = file->size;
    file->size = data_size;
    return is_written;
}
