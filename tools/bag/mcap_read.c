/* The messages of an MCAP file, a chunk at a time. */
#include "tools/bag/mcap_read.h"

#include "tools/bag/compression.h"

#include <libdeflate.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* The largest message that ridl carries, with room for the rest of its chunk. */
#define MOST_RECORD (UINT64_C(1088) << 20)

struct entry {
    int64_t time;
    const struct mcap_message_head *head;
};

struct mcap_cursor {
    struct cursor cursor;
    struct buffer bytes, entries;
    size_t next;
};

ridl_status mcap_read(const struct bag_file *file, uint64_t offset, uint64_t length,
                      struct buffer *into)
{
    into->size = 0;
    if (offset > file->size || length > MIN(file->size - offset, MOST_RECORD))
        return bag_fail(RIDL_INVALID, "a record cannot be %" PRIu64 " bytes long", length);
    if (!buffer_reserve(into, length))
        return bag_fail(RIDL_INVALID, "there is no memory for a record of %" PRIu64 " bytes",
                        length);
    while (into->size < length) {
        ssize_t got = pread(file->fd, into->data + into->size, length - into->size,
                            (off_t)(offset + into->size));
        if (got == 0)
            return bag_fail(RIDL_INVALID, "the file has become shorter");
        if (got < 0 && errno != EINTR) {
            bag_explain("cannot read it");
            bag_explain_errno(errno);
            return RIDL_INVALID; /* what lies behind a bad sector is worth having */
        }
        into->size += (size_t)MAX(got, 0);
    }
    return RIDL_OK;
}

ridl_status mcap_open_chunk(struct slice content, struct buffer *expanded, struct slice *records,
                            bag_compression *compression)
{
    take_bytes(&content, 16); /* its times */
    uint64_t size = take_number(&content, 8), crc = take_number(&content, 4);
    struct slice name = take_counted(&content);
    *records = take_bytes(&content, take_number(&content, 8));
    if (content.overrun)
        return bag_fail(RIDL_INVALID, "a length in a chunk's header is false");
    if (!compression_named(name, compression))
        return bag_fail(RIDL_INVALID, "a chunk's compression is '%.*s', not zstd or lz4",
                        (int)MIN(name.size, 32), (const char *)name.data);
    if (*compression != BAG_PLAIN) {
        ridl_status status = expand_chunk(*compression, *records, size, expanded);
        if (status != RIDL_OK)
            return bag_fail(status, "a chunk is refused, as %s", bag_last_error());
        *records = (struct slice){expanded->data, expanded->size, false};
    }
    if (crc && crc != libdeflate_crc32(0, records->data, records->size))
        return bag_fail(RIDL_INVALID, "a chunk fails its CRC");
    return RIDL_OK;
}

static ridl_status open_file(struct bag_file *file, const char *path)
{
    file->fd = open(path, O_RDONLY | O_CLOEXEC);
    return file->fd < 0 ? bag_fail_errno("cannot open %s", path) : RIDL_OK;
}

static void close_file(struct bag_file *file)
{
    close(file->fd);
}

static ridl_status load(struct mcap_cursor *self, struct slice *records)
{
    const struct span *span = self->cursor.span;
    ridl_status status = mcap_read(self->cursor.file, span->offset, span->length, &self->bytes);
    *records = (struct slice){self->bytes.data, self->bytes.size, false};
    if (status != RIDL_OK || !span->is_chunk)
        return status;
    struct slice content;
    if (take_record(records, &content) != MCAP_CHUNK || records->overrun)
        return bag_fail(RIDL_INVALID, "the index has a chunk here, and the file has none so long");
    struct buffer expanded = {0};
    bag_compression compression;
    status = mcap_open_chunk(content, &expanded, records, &compression);
    if (expanded.data) {
        buffer_free(&self->bytes);
        self->bytes = expanded;
    }
    return status;
}

static int by_time(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->head > b->head) - (a->head < b->head);
}

static ridl_status list_messages(struct mcap_cursor *self, struct slice records)
{
    const struct selection *selection = self->cursor.selection;
    ridl_status status = RIDL_OK;
    bool is_sorted = true;
    for (int64_t last = 0; records.size > 0;) {
        const struct mcap_message_head *head = (const void *)records.data;
        struct slice content;
        unsigned opcode = take_record(&records, &content);
        if (records.overrun || !opcode ||
            (opcode == MCAP_MESSAGE && content.size < MCAP_MESSAGE_FIELDS)) {
            status = bag_fail(RIDL_INVALID, "a record in this chunk is malformed");
            break;
        }
        if (opcode != MCAP_MESSAGE)
            continue;
        const struct local_channel *local = local_channel(self->cursor.file, head->channel);
        struct entry entry = {mcap_time(head->log_time), head};
        if (!local && status == RIDL_OK)
            status = bag_fail(RIDL_INVALID, "a message is on channel %u, which the file lacks",
                              head->channel);
        if (!local || entry.time < selection->from || entry.time > selection->last ||
            !selection->channels[local->index] || (local->skips_repeats && head->sequence == 0))
            continue;
        if (!put_bytes(&self->entries, &entry, sizeof entry))
            return bag_fail_memory();
        is_sorted &= entry.time >= last;
        last = entry.time;
    }
    if (!is_sorted)
        qsort(self->entries.data, COUNT_IN(self->entries, struct entry), sizeof(struct entry),
              by_time);
    return status;
}

static ridl_status start(struct cursor *cursor)
{
    struct mcap_cursor *self = (struct mcap_cursor *)cursor;
    struct slice records;
    ridl_status status = load(self, &records);
    if (status == RIDL_OK)
        status = list_messages(self, records);
    cursor->memory = self->bytes.capacity + self->entries.capacity;
    return damage_at(status, cursor->file, cursor->span->offset);
}

static ridl_status advance(struct cursor *cursor)
{
    struct mcap_cursor *self = (struct mcap_cursor *)cursor;
    if (self->next == COUNT_IN(self->entries, struct entry)) {
        cursor->message.data = NULL;
        return RIDL_OK;
    }
    const struct entry *entry = &ITEMS_OF(self->entries, struct entry)[self->next++];
    const struct mcap_message_head *head = entry->head;
    cursor->message = (bag_message){
        .channel = ITEMS_OF(cursor->file->locals, struct local_channel)[head->channel].index,
        .sequence = head->sequence,
        .time = entry->time,
        .publish_time = mcap_time(head->publish_time),
        .data = head + 1,
        .size = head->length - MCAP_MESSAGE_FIELDS};
    return RIDL_OK;
}

static void finish(struct cursor *cursor)
{
    struct mcap_cursor *self = (struct mcap_cursor *)cursor;
    buffer_free(&self->bytes);
    buffer_free(&self->entries);
}

const struct storage mcap_storage = {.name = "mcap",
                                     .magic = MCAP_MAGIC,
                                     .open = open_file,
                                     .close = close_file,
                                     .survey = mcap_survey,
                                     .cursor_size = sizeof(struct mcap_cursor),
                                     .start = start,
                                     .advance = advance,
                                     .finish = finish};
