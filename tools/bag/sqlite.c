/* rosbag2's sqlite3 storage, in all its schemas. A file is one span. */
#include "tools/bag/compression.h"
#include "tools/bag/storage.h"

#include <sqlite3.h>

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

struct sqlite_cursor {
    struct cursor cursor;
    sqlite3_stmt *rows;
    int64_t last_row;
};

/* sqlite does not tell offsets, so a row stands for one. */
static ridl_status fail_in(const struct bag_file *file, int64_t last_row)
{
    if (last_row)
        return bag_fail(RIDL_INVALID, "%s is damaged after row %" PRId64 " of its messages: %s",
                        file->path, last_row, sqlite3_errmsg(file->database));
    return bag_fail(RIDL_INVALID, "%s is damaged, or no bag: %s", file->path,
                    sqlite3_errmsg(file->database));
}

static void close_file(struct bag_file *file)
{
    sqlite3_close(file->database);
    file->database = NULL;
}

static ridl_status open_file(struct bag_file *file, const char *path)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (const char *at = path; *at; at++)
        sqlite3_str_appendf(uri, "%%%02x", (unsigned char)*at);
    /* Immutable leaves no files beside the bag, but would miss the log of a killed recorder. */
    char log[PATH_MAX];
    snprintf(log, sizeof log, "%s-wal", path);
    if (access(log, F_OK) != 0)
        sqlite3_str_appendall(uri, "?immutable=1");
    char *text = sqlite3_str_finish(uri);
    int result =
        text ? sqlite3_open_v2(text, &file->database,
                               SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL)
             : SQLITE_NOMEM;
    sqlite3_free(text);
    if (result != SQLITE_OK) {
        close_file(file);
        return bag_fail(RIDL_SYSTEM, "cannot open %s: %s", path, sqlite3_errstr(result));
    }
    /* A file's own SQL must not run. A "writable" schema lets a file that is cut short be read. */
    sqlite3_db_config(file->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(file->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(file->database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    sqlite3_db_config(file->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_drop_modules(file->database, NULL);
    sqlite3_limit(file->database, SQLITE_LIMIT_LENGTH, MOST_EXPANDED);
    return RIDL_OK;
}

/* NULL if the file lacks a table or a column. */
static sqlite3_stmt *prepare(const struct bag_file *file, const char *query)
{
    sqlite3_stmt *rows = NULL;
    sqlite3_prepare_v2(file->database, query, -1, &rows, NULL);
    return rows;
}

static const char *column(sqlite3_stmt *rows, const char *name)
{
    for (int i = 0; i < sqlite3_column_count(rows); i++)
        if (sqlite3_stricmp(sqlite3_column_name(rows, i), name) == 0)
            return (const char *)sqlite3_column_text(rows, i);
    return NULL;
}

static ridl_status add_topic(struct bag_file *file, struct contents *contents, sqlite3_stmt *topic,
                             sqlite3_stmt *definitions)
{
    int64_t id = sqlite3_column_int64(topic, 0);
    if (id < 0 || id > UINT16_MAX)
        return bag_fail(RIDL_INVALID, "%s has a topic with the id %" PRId64 ", past %d", file->path,
                        id, UINT16_MAX);
    bag_channel channel = {.topic = column(topic, "name"),
                           .type_name = column(topic, "type"),
                           .message_encoding = column(topic, "serialization_format"),
                           .qos = column(topic, "offered_qos_profiles"),
                           .type_hash = column(topic, "type_description_hash")};
    if (definitions) {
        sqlite3_reset(definitions);
        sqlite3_bind_text(definitions, 1, channel.type_name, -1, SQLITE_STATIC);
        if (sqlite3_step(definitions) == SQLITE_ROW) {
            channel.definition_encoding = column(definitions, "encoding");
            channel.definition = column(definitions, "encoded_message_definition");
        }
    }
    return file_add_channel(file, contents, (uint16_t)id, &channel);
}

static ridl_status add_topics(struct bag_file *file, struct contents *contents)
{
    sqlite3_stmt *topics = prepare(file, "SELECT id, * FROM topics");
    if (!topics)
        return fail_in(file, 0);
    /* The events of a service are defined under the service's name. */
    sqlite3_stmt *definitions = prepare(
        file, "SELECT * FROM message_definitions WHERE ?1 IN (topic_type, topic_type || '_Event')");
    ridl_status status = RIDL_OK;
    for (int result; status == RIDL_OK && (result = sqlite3_step(topics)) != SQLITE_DONE;)
        status = result == SQLITE_ROW ? add_topic(file, contents, topics, definitions)
                                      : fail_in(file, 0);
    sqlite3_finalize(definitions);
    sqlite3_finalize(topics);
    return status;
}

static ridl_status count_rows(struct bag_file *file, const struct channels *channels,
                              struct span *span)
{
    sqlite3_stmt *rows = prepare(file, "SELECT id, topic_id, timestamp FROM messages NOT INDEXED");
    int64_t last_row = 0;
    int result = SQLITE_ERROR;
    ridl_status status = RIDL_OK;
    while (rows && (result = sqlite3_step(rows)) == SQLITE_ROW) {
        last_row = sqlite3_column_int64(rows, 0);
        struct local_channel *local = local_channel(file, (uint64_t)sqlite3_column_int64(rows, 1));
        if (!local) {
            status = bag_fail(RIDL_INVALID, "%s is damaged: row %" PRId64 " has no known topic",
                              file->path, last_row);
            continue;
        }
        int64_t time = sqlite3_column_int64(rows, 2);
        span->start_time = MIN(span->start_time, time);
        span->end_time = MAX(span->end_time, time);
        span->channels |= channel_bit(channels, local->index);
        local->message_count++;
    }
    if ((file->is_damaged = result != SQLITE_DONE))
        status = fail_in(file, last_row);
    sqlite3_finalize(rows);
    return status;
}

static bool is_cut_short(const struct bag_file *file)
{
    sqlite3_file *bytes = NULL;
    uint8_t head[32];
    sqlite3_file_control(file->database, "main", SQLITE_FCNTL_FILE_POINTER, &bytes);
    if (!bytes || !bytes->pMethods || bytes->pMethods->xRead(bytes, head, sizeof head, 0) != 0)
        return true;
    uint64_t page = head[16] * 256U + head[17] * 65536U, pages = 0; /* a page size of 1 is 65,536 */
    for (size_t i = 28; i < 32; i++)
        pages = pages << 8 | head[i];
    return page * pages > file->size;
}

static ridl_status survey(struct bag_file *file, struct contents *contents)
{
    struct span span = {.start_time = INT64_MAX, .end_time = INT64_MIN, .file = file->number};
    bool is_cut = is_cut_short(file);
    ridl_status cut = bag_fail(is_cut ? RIDL_INVALID : RIDL_OK, "the file is cut short");
    note_damage(contents, damage_at(cut, file, file->size));
    ridl_status status = add_topics(file, contents);
    if (status == RIDL_OK)
        status = note_damage(contents, count_rows(file, &contents->channels, &span));
    file->is_damaged |= is_cut;
    if (status == RIDL_OK && span.channels && !put_bytes(&contents->spans, &span, sizeof span))
        return bag_fail_memory();
    return status;
}

static ridl_status start(struct cursor *cursor)
{
    struct sqlite_cursor *self = (struct sqlite_cursor *)cursor;
    const struct bag_file *file = cursor->file;
    /* A damaged file's index is no guide, and sorting would fail before its first row. Topics are
     * chosen here, so that the data of the others is never read; the + keeps the index of times. */
    sqlite3_str *query = sqlite3_str_new(NULL);
    sqlite3_str_appendf(query,
                        "SELECT id, topic_id, timestamp, data FROM messages %s "
                        "WHERE timestamp BETWEEN ? AND ? AND +topic_id IN (-1",
                        file->is_damaged ? "NOT INDEXED" : "");
    for (unsigned id = 0; id < COUNT_IN(file->locals, struct local_channel); id++)
        if (local_channel(file, id) && cursor->selection->channels[local_channel(file, id)->index])
            sqlite3_str_appendf(query, ",%u", id);
    sqlite3_str_appendall(query, file->is_damaged ? ")" : ") ORDER BY timestamp, id");
    char *text = sqlite3_str_finish(query);
    if (!text)
        return bag_fail_memory();
    self->rows = prepare(file, text);
    sqlite3_free(text);
    if (!self->rows)
        return fail_in(cursor->file, 0);
    sqlite3_bind_int64(self->rows, 1, cursor->selection->from);
    sqlite3_bind_int64(self->rows, 2, cursor->selection->last);
    return RIDL_OK;
}

static ridl_status advance(struct cursor *cursor)
{
    struct sqlite_cursor *self = (struct sqlite_cursor *)cursor;
    sqlite3_stmt *rows = self->rows;
    int result = SQLITE_DONE;
    cursor->message.data = NULL;
    while (rows && (result = sqlite3_step(rows)) == SQLITE_ROW) {
        self->last_row = sqlite3_column_int64(rows, 0);
        const struct local_channel *local =
            local_channel(cursor->file, (uint64_t)sqlite3_column_int64(rows, 1));
        if (!local)
            continue;
        int64_t time = sqlite3_column_int64(rows, 2);
        const void *data = sqlite3_column_blob(rows, 3);
        cursor->message = (bag_message){.channel = local->index,
                                        .time = time,
                                        .publish_time = time,
                                        .data = data ? data : "",
                                        .size = data ? (size_t)sqlite3_column_bytes(rows, 3) : 0};
        return RIDL_OK;
    }
    return result == SQLITE_DONE ? RIDL_OK : fail_in(cursor->file, self->last_row);
}

static void finish(struct cursor *cursor)
{
    sqlite3_finalize(((struct sqlite_cursor *)cursor)->rows);
}

const struct storage sqlite_storage = {.name = "sqlite3",
                                       .magic = "SQLite format 3",
                                       .open = open_file,
                                       .close = close_file,
                                       .survey = survey,
                                       .cursor_size = sizeof(struct sqlite_cursor),
                                       .start = start,
                                       .advance = advance,
                                       .finish = finish};
