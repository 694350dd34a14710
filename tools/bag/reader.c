#include "tools/bag/reader.h"

#include "tools/bag/compression.h"
#include "tools/bag/folder.h"

#include <ridl/ridl.h>

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_OVERLAP = 384 << 20 /* of the chunks in memory, before one more is read */
};

struct described {
    const ridl_type *type;
    const ridl_contract *contract;
};

struct bag_reader {
    struct contents contents;
    struct buffer files;
    struct described *described; /* by channel */
    struct selection selection;

    size_t next_span;
    struct buffer heap; /* of cursors, the earliest message first */
    size_t memory;      /* theirs */
    bool top_was_given, has_reported_damage;
    bag_message expanded_message;
    struct buffer expanded;
};

static struct cursor **heap_of(const bag_reader *reader)
{
    return ITEMS_OF(reader->heap, struct cursor *);
}

static size_t heap_size(const bag_reader *reader)
{
    return reader->heap.size / sizeof(void *);
}

/* Equal times keep the order in which they were written. */
static bool is_before(const struct cursor *a, const struct cursor *b)
{
    if (a->message.time != b->message.time)
        return a->message.time < b->message.time;
    return a->span->file != b->span->file ? a->span->file < b->span->file
                                          : a->span->offset < b->span->offset;
}

static void sink_top(bag_reader *reader)
{
    struct cursor **heap = heap_of(reader), *sinking = heap[0];
    size_t at = 0, size = heap_size(reader);
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

/* The heap has the room. */
static void push(bag_reader *reader, struct cursor *cursor)
{
    struct cursor **heap = heap_of(reader);
    size_t at = heap_size(reader);
    for (; at > 0 && is_before(cursor, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = cursor;
    reader->heap.size += sizeof(void *);
}

static void close_cursor(bag_reader *reader, struct cursor *cursor)
{
    reader->memory -= cursor->memory;
    cursor->file->storage->finish(cursor);
    file_leave(cursor->file);
    free(cursor);
}

static ridl_status open_cursor(bag_reader *reader, const struct span *span)
{
    struct bag_file *file = &ITEMS_OF(reader->files, struct bag_file)[span->file];
    if (reader->memory > MOST_OVERLAP)
        return bag_fail(RIDL_LIMIT,
                        "%s is so far out of order that sorting it takes more than %d MiB",
                        file->path, MOST_OVERLAP >> 20);
    struct cursor *cursor = buffer_reserve(&reader->heap, sizeof(void *))
                                ? calloc(1, file->storage->cursor_size)
                                : NULL;
    ridl_status status = cursor ? file_use(file) : bag_fail_memory();
    if (status != RIDL_OK) {
        free(cursor);
        return status;
    }
    *cursor = (struct cursor){.span = span, .file = file, .selection = &reader->selection};
    status = file->storage->start(cursor);
    /* One message that is larger than the limit must not keep its neighbours out. */
    cursor->memory = MIN(cursor->memory, MOST_EXPANDED);
    reader->memory += cursor->memory;
    ridl_status advanced = file->storage->advance(cursor);
    if (cursor->message.data)
        push(reader, cursor);
    else
        close_cursor(reader, cursor);
    return status == RIDL_OK ? advanced : status;
}

static ridl_status advance_top(bag_reader *reader)
{
    struct cursor **heap = heap_of(reader), *top = heap[0];
    ridl_status status = top->file->storage->advance(top);
    if (!top->message.data) {
        reader->heap.size -= sizeof(void *);
        heap[0] = heap[heap_size(reader)];
        close_cursor(reader, top);
    }
    if (heap_size(reader) > 1)
        sink_top(reader);
    return status;
}

static bool is_wanted(const bag_reader *reader, const struct span *span)
{
    if (span->end_time < reader->selection.from || span->start_time > reader->selection.last)
        return false;
    for (size_t i = 0; i < reader->contents.summary.channel_count; i++)
        if (reader->selection.channels[i] &&
            span->channels & channel_bit(&reader->contents.channels, i))
            return true;
    return span->channels == UINT64_MAX; /* messages with no channel are damage to report */
}

/* Opens each span that may start before the earliest message that is known. */
static ridl_status open_due_spans(bag_reader *reader)
{
    const struct buffer *spans = &reader->contents.spans;
    while (reader->next_span < COUNT_IN(*spans, struct span)) {
        const struct span *span = &ITEMS_OF(*spans, struct span)[reader->next_span];
        if (heap_size(reader)) {
            struct cursor earliest = {.message.time = span->start_time, .span = span};
            if (is_before(heap_of(reader)[0], &earliest))
                break;
        }
        reader->next_span++;
        ridl_status status = is_wanted(reader, span) ? open_cursor(reader, span) : RIDL_OK;
        if (status != RIDL_OK)
            return status;
    }
    return RIDL_OK;
}

/* CDR starts with a zero, so a compressed message shows itself even with no metadata.yaml. */
static ridl_status give_expanded(bag_reader *reader, const struct cursor *top,
                                 const bag_message **message)
{
    const bag_message *packed = &top->message;
    ridl_status status =
        expand_message((struct slice){packed->data, packed->size, false}, &reader->expanded);
    if (status != RIDL_OK) {
        bag_explain("the message at %jd ns is refused, as %s", (intmax_t)packed->time,
                    bag_last_error());
        return damage_at(status, top->file, top->span->offset);
    }
    reader->contents.summary.compression = bag_compression_names[BAG_ZSTD];
    reader->expanded_message = *packed;
    reader->expanded_message.data = reader->expanded.data;
    reader->expanded_message.size = reader->expanded.size;
    *message = &reader->expanded_message;
    return RIDL_OK;
}

ridl_status bag_next(bag_reader *reader, const bag_message **message)
{
    *message = NULL;
    ridl_status status = reader->top_was_given ? advance_top(reader) : RIDL_OK;
    reader->top_was_given = false;
    if (status != RIDL_OK || (status = open_due_spans(reader)) != RIDL_OK)
        return status;
    if (heap_size(reader) == 0) {
        if (!reader->contents.summary.damage || reader->has_reported_damage)
            return RIDL_OK;
        reader->has_reported_damage = true;
        return bag_fail(RIDL_INVALID, "%s", reader->contents.damage);
    }
    const struct cursor *top = heap_of(reader)[0];
    reader->top_was_given = true;
    if (is_zstd(top->message.data, top->message.size))
        return give_expanded(reader, top, message);
    *message = &top->message;
    return RIDL_OK;
}

void bag_seek(bag_reader *reader, int64_t time)
{
    bag_seek_between(reader, time, INT64_MAX);
}

void bag_seek_between(bag_reader *reader, int64_t first, int64_t last)
{
    for (size_t i = 0; i < heap_size(reader); i++)
        close_cursor(reader, heap_of(reader)[i]);
    reader->heap.size = reader->next_span = 0;
    reader->top_was_given = reader->has_reported_damage = false;
    reader->selection.from = first;
    reader->selection.last = last;
}

void bag_select(bag_reader *reader, size_t channel, bool selected)
{
    if (channel < reader->contents.summary.channel_count)
        reader->selection.channels[channel] = selected;
}

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->start_time != b->start_time)
        return a->start_time < b->start_time ? -1 : 1;
    return a->file != b->file ? (a->file > b->file) - (a->file < b->file)
                              : (a->offset > b->offset) - (a->offset < b->offset);
}

/* One file that is no bag is damage to a bag that has others. */
static ridl_status survey_files(bag_reader *reader, const char *path)
{
    struct contents *contents = &reader->contents;
    struct channels topics = {0};
    ridl_status status = find_files(path, &reader->files, &topics, contents);
    contents->summary.file_count = COUNT_IN(reader->files, struct bag_file);
    for (size_t i = 0; status == RIDL_OK && i < contents->summary.file_count; i++)
        status = note_damage(contents,
                             file_survey(&ITEMS_OF(reader->files, struct bag_file)[i], contents));
    if (status == RIDL_OK && !contents->summary.storage)
        status = bag_fail(RIDL_INVALID, "%s", contents->damage);
    /* A topic that had no message may be in the metadata alone. */
    for (uint32_t i = 0, index; status == RIDL_OK && i < channel_count(&topics); i++)
        if (!channels_find(&contents->channels, channel_at(&topics, i)->topic))
            status = channels_add(&contents->channels, channel_at(&topics, i), &index);
    channels_free(&topics);
    return status;
}

static void find_times(bag_reader *reader)
{
    bag_summary *summary = &reader->contents.summary;
    struct span *spans = ITEMS_OF(reader->contents.spans, struct span);
    size_t count = COUNT_IN(reader->contents.spans, struct span);
    if (count == 0)
        return;
    qsort(spans, count, sizeof *spans, by_start);
    summary->start_time = summary->end_time = spans[0].start_time;
    for (size_t i = 0; i < count; i++)
        summary->end_time = MAX(summary->end_time, spans[i].end_time);
    /* Some writers index a time of 0 wrongly, or a chunk that has no message as starting then. */
    const bag_message *first;
    if (bag_next(reader, &first) == RIDL_OK && first)
        summary->start_time = MIN(first->time, summary->end_time);
    bag_seek(reader, INT64_MIN);
}

static void show_nothing(const char *file, uint64_t offset, uint64_t size)
{
    (void)file, (void)offset, (void)size;
}

ridl_status bag_open(const char *path, bag_reader **opened)
{
    return bag_open_showing(path, show_nothing, opened);
}

ridl_status bag_open_showing(const char *path, bag_show *show, bag_reader **opened)
{
    bag_reader *reader = *opened = calloc(1, sizeof *reader);
    if (!reader)
        return bag_fail_memory();
    bag_summary *summary = &reader->contents.summary;
    reader->contents.show = show;
    summary->compression = bag_compression_names[BAG_PLAIN];
    ridl_status status = survey_files(reader, path);
    size_t count = channel_count(&reader->contents.channels);
    if (status == RIDL_OK && (!(reader->described = calloc(count + 1, sizeof *reader->described)) ||
                              !(reader->selection.channels = malloc(count + 1))))
        status = bag_fail_memory();
    if (status != RIDL_OK) {
        bag_close(reader);
        *opened = NULL;
        return status;
    }
    summary->channel_count = count;
    summary->channels = ITEMS_OF(reader->contents.channels.items, bag_channel);
    summary->damage = *reader->contents.damage ? reader->contents.damage : NULL;
    memset(reader->selection.channels, true, count);
    bag_seek(reader, INT64_MIN);
    find_times(reader);
    return RIDL_OK;
}

void bag_close(bag_reader *reader)
{
    if (!reader)
        return;
    bag_seek(reader, 0);
    for (size_t i = 0; i < reader->contents.summary.channel_count; i++) {
        ridl_type_free(reader->described[i].type);
        ridl_contract_free(reader->described[i].contract);
    }
    for (size_t i = 0; i < COUNT_IN(reader->files, struct bag_file); i++)
        file_free(&ITEMS_OF(reader->files, struct bag_file)[i]);
    channels_free(&reader->contents.channels);
    buffer_free(&reader->contents.spans);
    buffer_free(&reader->files);
    buffer_free(&reader->heap);
    buffer_free(&reader->expanded);
    free(reader->selection.channels);
    free(reader->described);
    free(reader);
}

const bag_summary *bag_summary_of(const bag_reader *reader)
{
    return &reader->contents.summary;
}

static const bag_channel *channel_of(const bag_reader *reader, size_t index)
{
    if (index < reader->contents.summary.channel_count)
        return &reader->contents.summary.channels[index];
    bag_explain("the bag has no channel %zu", index);
    return NULL;
}

static ridl_status find_type(const bag_channel *channel, const ridl_type **type)
{
    if (strcmp(channel->message_encoding, "cdr") != 0)
        return bag_fail(RIDL_INVALID, "%s is encoded as '%s', and only cdr can be decoded",
                        channel->topic, channel->message_encoding);
    bool is_defined = strcmp(channel->definition_encoding, "ros2msg") == 0 ||
                      strcmp(channel->definition_encoding, "ros2idl") == 0;
    /* An empty text is that of an empty message, or of a type that its recorder could not find. */
    if (!is_defined || !*channel->definition) {
        ridl_status status = ridl_type_load(channel->type_name, type);
        if (status == RIDL_OK)
            return status;
        if (!is_defined)
            return bag_fail(status,
                            "the bag does not define the type of %s, nor does RIDL_PATH: %s",
                            channel->topic, ridl_last_error());
    }
    ridl_status status =
        ridl_type_parse(channel->type_name, channel->definition, strlen(channel->definition), type);
    if (status != RIDL_OK)
        bag_explain("the bag's definition for %s is faulty: %s", channel->topic, ridl_last_error());
    return status;
}

ridl_status bag_type(bag_reader *reader, size_t index, const ridl_type **type)
{
    const bag_channel *channel = channel_of(reader, index);
    *type = NULL;
    if (!channel)
        return RIDL_INVALID;
    const ridl_type **known = &reader->described[index].type;
    ridl_status status = *known ? RIDL_OK : find_type(channel, known);
    *type = *known;
    return status;
}

ridl_status bag_contract(bag_reader *reader, size_t index, const ridl_contract **contract)
{
    const bag_channel *channel = channel_of(reader, index);
    *contract = NULL;
    if (!channel)
        return RIDL_INVALID;
    if (!*channel->contract_id)
        return bag_fail(RIDL_INVALID, "%s has no contract: ridl did not record it", channel->topic);
    ridl_definition definitions[RIDL_ROLE_COUNT];
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        const char *name = channel->role_types[role], *text = channel->role_definitions[role];
        definitions[role] = (ridl_definition){*name ? name : NULL, text, strlen(text)};
    }
    const ridl_contract **known = &reader->described[index].contract;
    ridl_status status = *known ? RIDL_OK
                                : ridl_contract_parse(channel->contract_id, channel->contract_text,
                                                      definitions, RIDL_ROLE_COUNT, known);
    if (status != RIDL_OK)
        bag_explain("the bag's contract for %s is faulty: %s", channel->topic, ridl_last_error());
    *contract = *known;
    return status;
}
