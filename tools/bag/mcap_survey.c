/* Finds an MCAP file's channels and chunks: from its summary if that is whole, or else by reading
 * every record. */
#include "tools/bag/compression.h"
#include "tools/bag/mcap_read.h"

#include <libdeflate.h>

#include <stdlib.h>
#include <sys/param.h>

enum {
    WINDOW = 256 << 10,
    LOOSE_SPAN = 1 << 20, /* messages outside chunks are read in runs of this size */
    STRIDE = 16 << 10,    /* of the search for a chunk behind damage */
    CHUNK_HEAD = MCAP_PREFIX_SIZE + 28 + 4 + 32 + 8, /* with a long name of a compression */
    MOST_SUMMARY = 256 << 20
};

struct schema {
    struct buffer store;
    const char *name, *encoding, *text;
};

struct survey {
    struct bag_file *file;
    struct contents *contents;
    struct buffer schemas; /* by id */
    size_t schema_bytes;
    struct buffer window, expanded, store;
    uint64_t window_offset;
    bool is_scanning;
};

static ridl_status fail_malformed(const char *record)
{
    return bag_fail(RIDL_INVALID, "a %s record is malformed", record);
}

/* Valid until the next. */
static ridl_status view(struct survey *survey, uint64_t offset, uint64_t length,
                        struct slice *bytes)
{
    struct buffer *window = &survey->window;
    uint64_t left = survey->file->size - MIN(offset, survey->file->size);
    if (!window->data || offset < survey->window_offset || length > window->size ||
        offset - survey->window_offset > window->size - length) {
        survey->window_offset = offset;
        if (survey->is_scanning)
            survey->contents->show(survey->file->path, offset, survey->file->size);
        ridl_status status =
            mcap_read(survey->file, offset, MAX(length, MIN(left, WINDOW)), window);
        if (status != RIDL_OK)
            return status;
    }
    *bytes = (struct slice){window->data + (offset - survey->window_offset), length, false};
    return RIDL_OK;
}

static ridl_status add_schema(struct survey *survey, struct slice content)
{
    size_t size = content.size, id = take_number(&content, 2);
    struct slice name = take_counted(&content), encoding = take_counted(&content);
    struct slice text = take_counted(&content);
    if (content.overrun)
        return fail_malformed("Schema");
    struct schema *schema = buffer_item(&survey->schemas, id, sizeof *schema);
    if (schema && schema->name)
        return RIDL_OK;
    if ((survey->schema_bytes += size) > MOST_TEXT)
        return bag_fail(RIDL_LIMIT, "its definitions take more than %d MiB", MOST_TEXT >> 20);
    if (!schema || !buffer_reserve(&schema->store, size))
        return bag_fail_memory();
    schema->name = put_text(&schema->store, name);
    schema->encoding = put_text(&schema->store, encoding);
    schema->text = put_text(&schema->store, text);
    return RIDL_OK;
}

static ridl_status add_channel(struct survey *survey, struct slice content)
{
    survey->store.size = 0;
    if (!buffer_reserve(&survey->store, content.size))
        return bag_fail_memory();
    uint16_t id = (uint16_t)take_number(&content, 2);
    size_t schema_id = take_number(&content, 2);
    struct slice topic = take_counted(&content), encoding = take_counted(&content);
    struct slice metadata = take_counted(&content);
    if (content.overrun)
        return fail_malformed("Channel");
    if (local_channel(survey->file, id))
        return RIDL_OK;
    const struct schema *schema = buffer_item(&survey->schemas, schema_id, sizeof *schema);
    if (!schema)
        return bag_fail_memory();
    if (schema_id && !schema->name)
        return bag_fail(RIDL_INVALID, "channel %u has schema %zu, which the file lacks", id,
                        schema_id);
    bag_channel channel = {.topic = put_text(&survey->store, topic),
                           .message_encoding = put_text(&survey->store, encoding),
                           .type_name = schema->name,
                           .definition_encoding = schema->encoding,
                           .definition = schema->text};
    uint32_t repeated, version;
    ridl_status status =
        take_channel_metadata(metadata, &survey->store, &channel, &repeated, &version);
    if (status == RIDL_OK)
        status = file_add_channel(survey->file, survey->contents, id, &channel);
    if (status == RIDL_OK) {
        local_channel(survey->file, id)->repeated = repeated;
        bag_summary *summary = &survey->contents->summary;
        summary->format_version = MAX(summary->format_version, version);
    }
    return status;
}

static ridl_status add_loss(struct survey *survey, struct slice content)
{
    if (!slice_is(take_counted(&content), LOSS_RECORD))
        return RIDL_OK;
    /* Its topics are in the order of their ids. */
    size_t id = 0, id_count = COUNT_IN(survey->file->locals, struct local_channel);
    for (struct slice map = take_counted(&content); map.size > 0;) {
        struct slice topic = take_counted(&map), count = take_counted(&map);
        struct local_channel *local = NULL;
        while (id < id_count &&
               !((local = local_channel(survey->file, id)) &&
                 slice_is(topic, channel_at(&survey->contents->channels, local->index)->topic)))
            id++;
        if (map.overrun || id++ == id_count)
            return fail_malformed(LOSS_RECORD);
        local->lost = MAX(local->lost, decimal_of(count));
    }
    return RIDL_OK;
}

static ridl_status add_span(struct survey *survey, struct span span)
{
    span.file = survey->file->number;
    bool is_empty = span.channels == 0;
    return is_empty || put_bytes(&survey->contents->spans, &span, sizeof span) ? RIDL_OK
                                                                               : bag_fail_memory();
}

static void note_compression(struct survey *survey, bag_compression compression)
{
    if (compression != BAG_PLAIN)
        survey->contents->summary.compression = bag_compression_names[compression];
}

static ridl_status add_indexed_chunk(struct survey *survey, struct slice content)
{
    struct span span = {.is_chunk = true};
    span.start_time = mcap_time(take_number(&content, 8));
    span.end_time = mcap_time(take_number(&content, 8));
    span.offset = take_number(&content, 8);
    span.length = take_number(&content, 8);
    struct slice indexes = take_counted(&content);
    /* With no message index it may hold any channel. */
    if (indexes.size == 0)
        span.channels = UINT64_MAX;
    for (; indexes.size > 0; take_bytes(&indexes, 8)) {
        const struct local_channel *local = local_channel(survey->file, take_number(&indexes, 2));
        span.channels |=
            local ? channel_bit(&survey->contents->channels, local->index) : UINT64_MAX;
    }
    take_bytes(&content, 8);
    bag_compression compression;
    compression_named(take_counted(&content), &compression);
    note_compression(survey, compression);
    if (content.overrun || span.start_time > span.end_time || span.offset > survey->file->size ||
        span.length > survey->file->size - span.offset)
        return fail_malformed("Chunk Index");
    return add_span(survey, span);
}

static ridl_status add_indexed_loss(struct survey *survey, struct slice content)
{
    uint64_t offset = take_number(&content, 8), length = take_number(&content, 8);
    struct slice record;
    if (!slice_is(take_counted(&content), LOSS_RECORD))
        return RIDL_OK;
    ridl_status status = view(survey, offset, length, &record);
    if (status != RIDL_OK)
        return status;
    return take_record(&record, &content) == MCAP_METADATA ? add_loss(survey, content)
                                                           : fail_malformed("Metadata Index");
}

/* Whether the statistics show that the summary tells of every message. */
static bool count_by_statistics(struct survey *survey, struct slice content, size_t chunks)
{
    uint64_t total = take_number(&content, 8), sum = 0;
    take_bytes(&content, 14);
    uint64_t chunk_count = take_number(&content, 4);
    take_bytes(&content, 16);
    for (struct slice counts = take_counted(&content); counts.size > 0;) {
        struct local_channel *local = local_channel(survey->file, take_number(&counts, 2));
        uint64_t count = take_number(&counts, 8);
        if (local)
            sum += local->message_count = count;
    }
    return !content.overrun && total == sum && chunks > 0 && chunks == chunk_count;
}

/* Groups of records may come in any order, so each kind has its own pass. */
static ridl_status add_summary(struct survey *survey, struct slice summary, uint64_t *offset,
                               bool *is_whole)
{
    static const struct {
        unsigned opcode;
        ridl_status (*add)(struct survey *survey, struct slice content);
    } passes[] = {{MCAP_SCHEMA, add_schema},
                  {MCAP_CHANNEL, add_channel},
                  {MCAP_METADATA_INDEX, add_indexed_loss},
                  {MCAP_CHUNK_INDEX, add_indexed_chunk}};
    struct slice statistics = {summary.data, 0, false};
    size_t chunks = 0, start = *offset;
    for (size_t pass = 0; pass < sizeof passes / sizeof *passes; pass++)
        for (struct slice records = summary, content; records.size > 0;) {
            *offset = start + summary.size - records.size;
            unsigned opcode = take_record(&records, &content);
            if (records.overrun)
                return bag_fail(RIDL_INVALID, "a length in the summary is false");
            if (opcode == MCAP_STATISTICS)
                statistics = content;
            chunks += pass == 0 && opcode == MCAP_CHUNK_INDEX;
            if (opcode != passes[pass].opcode)
                continue;
            if (opcode == MCAP_CHANNEL && survey->schemas.size == 0)
                return RIDL_OK; /* a summary need not repeat them */
            ridl_status status = passes[pass].add(survey, content);
            if (status != RIDL_OK)
                return status;
        }
    *is_whole = count_by_statistics(survey, statistics, chunks);
    return RIDL_OK;
}

static ridl_status read_summary(struct survey *survey, bool *is_whole)
{
    const struct bag_file *file = survey->file;
    struct slice tail, footer;
    if (file->size < MCAP_FOOTER_SIZE + 2 * MCAP_MAGIC_SIZE)
        return RIDL_OK;
    uint64_t end = file->size - MCAP_FOOTER_SIZE - MCAP_MAGIC_SIZE;
    if (view(survey, end, file->size - end, &tail) != RIDL_OK ||
        take_record(&tail, &footer) != MCAP_FOOTER || !slice_is(tail, MCAP_MAGIC))
        return RIDL_OK; /* the scan says where it ends */
    uint64_t offset = take_number(&footer, 8);
    take_bytes(&footer, 8);
    uint64_t crc = take_number(&footer, 4);
    if (offset > end)
        return damage_at(fail_malformed("Footer"), file, end);
    if (offset == 0 || end - offset > MOST_SUMMARY)
        return RIDL_OK;

    struct buffer bytes = {0};
    ridl_status status = mcap_read(file, offset, end - offset + MCAP_FOOTER_SIZE - 4, &bytes);
    if (status == RIDL_OK && crc && crc != libdeflate_crc32(0, bytes.data, bytes.size))
        status = bag_fail(RIDL_INVALID, "the summary fails its CRC");
    if (status == RIDL_OK)
        status =
            add_summary(survey, (struct slice){bytes.data, end - offset, false}, &offset, is_whole);
    buffer_free(&bytes);
    return damage_at(status, file, offset);
}

/* One that may lie in a chunk, or outside. */
static ridl_status scan_record(struct survey *survey, unsigned opcode, struct slice content,
                               struct span *span)
{
    if (opcode == MCAP_SCHEMA)
        return add_schema(survey, content);
    if (opcode == MCAP_CHANNEL)
        return add_channel(survey, content);
    if (opcode != MCAP_MESSAGE)
        return RIDL_OK;
    if (content.size < MCAP_MESSAGE_FIELDS)
        return fail_malformed("Message");
    struct local_channel *local = local_channel(survey->file, take_number(&content, 2));
    take_bytes(&content, 4);
    int64_t time = mcap_time(take_number(&content, 8));
    span->start_time = span->channels ? MIN(span->start_time, time) : time;
    span->end_time = MAX(span->end_time, time);
    /* The summary may yet tell of a channel whose own record was damaged. */
    span->channels |= local ? channel_bit(&survey->contents->channels, local->index) : UINT64_MAX;
    if (local)
        local->message_count++;
    return RIDL_OK;
}

static ridl_status scan_chunk(struct survey *survey, struct slice content, uint64_t offset)
{
    struct span span = {.offset = offset, .length = MCAP_PREFIX_SIZE + content.size};
    span.is_chunk = true;
    struct slice records;
    bag_compression compression;
    ridl_status status = mcap_open_chunk(content, &survey->expanded, &records, &compression);
    if (status != RIDL_OK)
        return status;
    note_compression(survey, compression);
    while (status == RIDL_OK && records.size > 0) {
        unsigned opcode = take_record(&records, &content);
        status = records.overrun || !opcode
                     ? bag_fail(RIDL_INVALID, "a record in this chunk is malformed")
                     : scan_record(survey, opcode, content, &span);
    }
    ridl_status added = add_span(survey, span);
    return added == RIDL_OK ? status : added;
}

/* The length of the Chunk record that seems to start here; 0 if its lengths disagree. */
static uint64_t plausible_chunk(struct slice head)
{
    if (take_number(&head, 1) != MCAP_CHUNK)
        return 0;
    uint64_t length = take_number(&head, 8);
    take_bytes(&head, 28);
    size_t name = take_counted(&head).size;
    uint64_t records = take_number(&head, 8);
    return !head.overrun && records < length && length - records == 40 + name ? length : 0;
}

/* The offset of the first whole chunk from here on, or the file's size. */
static uint64_t find_chunk(struct survey *survey, uint64_t offset)
{
    uint64_t size = survey->file->size;
    for (struct slice bytes; offset < size; offset += STRIDE) {
        if (view(survey, offset, MIN(size - offset, STRIDE + CHUNK_HEAD), &bytes) != RIDL_OK)
            continue;
        const uint8_t *end = bytes.data + MIN(bytes.size, STRIDE);
        for (const uint8_t *at = bytes.data; (at = memchr(at, MCAP_CHUNK, (size_t)(end - at)));
             at++) {
            size_t skipped = (size_t)(at - bytes.data);
            uint64_t length =
                plausible_chunk((struct slice){at, MIN(bytes.size - skipped, CHUNK_HEAD), false});
            if (length && length <= size - offset - skipped - MCAP_PREFIX_SIZE)
                return offset + skipped;
        }
    }
    return size;
}

/* Sets `*next` unless this record's length is not to be trusted. */
static ridl_status scan_at(struct survey *survey, uint64_t offset, struct span *loose,
                           uint64_t *next, bool *has_ended)
{
    uint64_t left = survey->file->size - offset;
    struct slice head, content;
    ridl_status status = view(survey, offset, MIN(left, CHUNK_HEAD), &head);
    if (status != RIDL_OK)
        return status;
    uint64_t as_chunk = plausible_chunk(head);
    unsigned opcode = (unsigned)take_number(&head, 1);
    uint64_t length = take_number(&head, 8);
    if (head.overrun || length > left - MCAP_PREFIX_SIZE)
        return bag_fail(RIDL_INVALID, "the file is cut short, or this record's length is false");
    if (opcode == 0 ||
        (opcode == MCAP_FOOTER && length + MCAP_PREFIX_SIZE + MCAP_MAGIC_SIZE != left))
        return bag_fail(RIDL_INVALID,
                        opcode ? "the file does not end with its footer" : "no record starts here");
    *has_ended = opcode == MCAP_FOOTER;
    if (opcode == MCAP_CHUNK && !as_chunk)
        return bag_fail(RIDL_INVALID, "a length in a chunk's header is false");
    *next = offset + MCAP_PREFIX_SIZE + length;
    if (opcode > MCAP_CHUNK && opcode != MCAP_METADATA)
        return RIDL_OK;

    uint64_t needed = opcode == MCAP_MESSAGE ? MIN(length, MCAP_MESSAGE_FIELDS) : length;
    if ((status = view(survey, offset + MCAP_PREFIX_SIZE, needed, &content)) != RIDL_OK)
        return status;
    if (opcode == MCAP_METADATA)
        return add_loss(survey, content);
    if (opcode == MCAP_CHUNK)
        return scan_chunk(survey, content, offset);
    if (!loose->channels)
        loose->offset = offset;
    if ((status = scan_record(survey, opcode, content, loose)) == RIDL_OK && opcode == MCAP_MESSAGE)
        loose->length = *next - loose->offset;
    return status;
}

static ridl_status scan(struct survey *survey)
{
    struct span loose = {0};
    bool has_ended = false;
    ridl_status status = RIDL_OK;
    for (uint64_t offset = MCAP_MAGIC_SIZE, next; status == RIDL_OK && !has_ended; offset = next) {
        next = 0;
        status = scan_at(survey, offset, &loose, &next, &has_ended);
        bool is_damaged = status == RIDL_INVALID;
        status = note_damage(survey->contents, damage_at(status, survey->file, offset));
        if (status == RIDL_OK && next == 0) {
            next = offset < survey->file->size ? find_chunk(survey, offset + 1) : offset;
            has_ended = next == survey->file->size;
        }
        if (status == RIDL_OK && (is_damaged || has_ended || next - loose.offset >= LOOSE_SPAN)) {
            status = add_span(survey, loose);
            loose = (struct span){0};
        }
    }
    return status;
}

ridl_status mcap_survey(struct bag_file *file, struct contents *contents)
{
    struct survey survey = {.file = file, .contents = contents};
    size_t spans_before = contents->spans.size;
    bool is_whole = false;
    ridl_status status = note_damage(contents, read_summary(&survey, &is_whole));
    if (status == RIDL_OK && !is_whole) {
        contents->spans.size = spans_before;
        for (size_t id = 0; id < COUNT_IN(file->locals, struct local_channel); id++)
            ITEMS_OF(file->locals, struct local_channel)[id].message_count = 0;
        survey.is_scanning = true;
        status = scan(&survey);
    }
    for (size_t id = 0; id < COUNT_IN(survey.schemas, struct schema); id++)
        buffer_free(&ITEMS_OF(survey.schemas, struct schema)[id].store);
    buffer_free(&survey.schemas);
    buffer_free(&survey.window);
    buffer_free(&survey.expanded);
    buffer_free(&survey.store);
    return status;
}
