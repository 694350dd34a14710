#include "ridlc/schema/source.h"

#include "ridlc/schema/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_PIECE = 4000 /* C11 promises literals of 4,095 characters */
};

schema_place source_named(schema_store *store, const char *path)
{
    schema_source *source = arena_alloc(&store->memory, sizeof *source);
    source->path = arena_copy(&store->memory, path, strlen(path));
    return (schema_place){.source = source};
}

static bool within_limit(schema_store *store, schema_place file, size_t length)
{
    if (length > SCHEMA_MAX_TEXT)
        report_error(store, file, "%zu bytes is over the limit of %d MiB", length,
                     SCHEMA_MAX_TEXT >> 20);
    return length <= SCHEMA_MAX_TEXT;
}

static char *from_utf16(schema_store *store, char *bytes, size_t *length)
{
    size_t room = *length * 2;
    char *text = arena_alloc(&store->memory, room + 1), *end = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return NULL;
    size_t result = iconv(converter, &bytes, length, &end, &room);
    iconv_close(converter);
    *length = (size_t)(end - text);
    return result == (size_t)-1 ? NULL : text;
}

/* `bytes` has a zero after it. */
static schema_source *decode(schema_store *store, schema_place file, char *bytes, size_t length)
{
    if (strncmp(bytes, "\xff\xfe", 2) == 0 || strncmp(bytes, "\xfe\xff", 2) == 0)
        bytes = from_utf16(store, bytes, &length);
    if (!bytes || strlen(bytes) != length) {
        report_error(store, file, "this is not UTF-8 text");
        return NULL;
    }

    strbuf text = {.data = arena_alloc(&store->memory, length + 2), .capacity = length + 2};
    const char *kept = bytes, *at = bytes;
    while (*at) {
        const char *character = at, *instead;
        uint32_t code = utf8_next(&at);
        if (code == '\r')
            instead = *at == '\n' ? "" : "\n";
        else if (code == 0xfeff && (character == kept || character[-1] == '\n'))
            instead = ""; /* definitions are joined files, each perhaps with its mark */
        else if (code == UTF8_INVALID)
            instead = UTF8_REPLACEMENT;
        else
            continue;
        file.source->repaired |= code == UTF8_INVALID;
        strbuf_add(&store->memory, &text, kept, (size_t)(character - kept));
        strbuf_add(&store->memory, &text, instead, strlen(instead));
        kept = at;
    }
    strbuf_add(&store->memory, &text, kept, (size_t)(at - kept));
    if (text.length && text.data[text.length - 1] != '\n')
        strbuf_add(&store->memory, &text, "\n", 1);
    file.source->text = text.data;
    return file.source;
}

schema_source *source_from_text(schema_store *store, const char *label, const char *text,
                                size_t length)
{
    schema_place file = source_named(store, label);
    if (!within_limit(store, file, length))
        return NULL;
    return decode(store, file, arena_copy(&store->memory, length ? text : "", length), length);
}

/* Gives 0 or an error number. */
static int read_file(const char *path, char *bytes, size_t *length)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return errno;
    *length = fread(bytes, 1, *length, stream);
    int error = ferror(stream) ? errno : 0;
    fclose(stream);
    return error;
}

schema_source *source_from_file(schema_store *store, const char *path)
{
    schema_place file = source_named(store, path);
    dict_mark(&store->memory, &store->inputs, file.source->path);
    struct stat status;
    int error = 0;
    if (stat(path, &status) != 0) {
        error = errno;
    } else if (!S_ISREG(status.st_mode)) {
        report_error(store, file, "this is not a regular file");
    } else if (within_limit(store, file, (size_t)status.st_size)) {
        size_t length = (size_t)status.st_size;
        char *bytes = arena_alloc(&store->memory, length + 1);
        error = read_file(path, bytes, &length);
        if (!error)
            return decode(store, file, bytes, length);
    }
    if (error)
        report_error(store, file, "cannot read it: %s", strerrordesc_np(error));
    return NULL;
}

const char *const *source_pieces(schema_store *store, const char *text, size_t length)
{
    const char **pieces = NULL;
    size_t count = 0;
    while (length) {
        size_t piece = length;
        if (piece > LONGEST_PIECE) {
            const char *line_end = memrchr(text, '\n', LONGEST_PIECE);
            piece = line_end ? (size_t)(line_end + 1 - text) : LONGEST_PIECE;
            while (utf8_continues(text[piece]))
                piece--;
        }
        ARENA_PUSH(&store->memory, pieces, count, arena_copy(&store->memory, text, piece));
        text += piece;
        length -= piece;
    }
    ARENA_PUSH(&store->memory, pieces, count, NULL);
    return pieces;
}
