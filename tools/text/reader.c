/* Cuts a stream into documents, a line at a time, so that a pipe's message need not wait for the
 * next one. */
#include "tools/text/reader.h"

#include "tools/text/buffer.h"
#include "tools/text/build.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistr.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n"
#define LARGEST_SOURCE ((size_t)2 << 30)

enum {
    LONGEST_RUN = 4096 /* of a line, between two breaks */
};

struct text_reader {
    FILE *stream;
    const ridl_type *type;
    struct text converted; /* what `stream` reads, if the caller's was UTF-16 */
    char *line;
    size_t line_capacity, line_size;
    uint32_t line_number;
    bool line_is_unread;
    struct text source;
    struct document document;
};

/* How far a document has come. */
struct scan {
    bool has_content, is_flow;
    size_t depth, deepest; /* of brackets */
    char quote, last;
};

static bool refuse(struct text_reader *reader, const char *reason)
{
    char *error = reader->document.error;
    if (reader->line_number)
        snprintf(error, TEXT_ERROR_SIZE, "line %u: %s", reader->line_number, reason);
    else
        snprintf(error, TEXT_ERROR_SIZE, "%s", reason);
    return false;
}

/* As PowerShell and Notepad save it. `line` has its start. */
static bool convert_utf16(struct text_reader *reader)
{
    struct text wide = {0};
    for (ssize_t size = (ssize_t)reader->line_size; size > 0;
         size = getline(&reader->line, &reader->line_capacity, reader->stream))
        text_append(&wide, reader->line, (size_t)size);
    char *from = wide.data, *to = text_room(&reader->converted, 2 * wide.length);
    size_t room = 2 * wide.length;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool is_open = (intptr_t)converter != -1;
    bool good = is_open && to && !wide.failed && !iconv(converter, &from, &wide.length, &to, &room);
    if (is_open)
        iconv_close(converter);
    free(wide.data);
    reader->stream =
        good ? fmemopen(reader->converted.data, (size_t)(to - reader->converted.data), "r") : NULL;
    return reader->stream || refuse(reader, "it begins as UTF-16, but cannot be read as that");
}

static bool read_line(struct text_reader *reader)
{
    if (reader->line_is_unread) {
        reader->line_is_unread = false;
        return true;
    }
    ssize_t size = getline(&reader->line, &reader->line_capacity, reader->stream);
    if (size < 0 || ferror(reader->stream))
        return !feof(reader->stream) && refuse(reader, strerror(errno));
    reader->line_size = (size_t)size;
    if (reader->line_number == 0 && !reader->converted.data &&
        (!strncmp(reader->line, "\xff\xfe", 2) || !strncmp(reader->line, "\xfe\xff", 2)))
        return convert_utf16(reader) && read_line(reader);
    reader->line_number++;
    if (strncmp(reader->line, BYTE_ORDER_MARK, 3) == 0)
        memmove(reader->line, reader->line + 3, (reader->line_size -= 3) + 1);
    if (strlen(reader->line) < reader->line_size ||
        u8_check((uint8_t *)reader->line, reader->line_size))
        return refuse(reader, "it is not UTF-8 text");
    return true;
}

static bool has_marker(const char *line, const char *marker)
{
    return strncmp(line, marker, 3) == 0 && strchr(BLANKS, line[3]);
}

static void notice_content(struct scan *scan, const char *line)
{
    const char *at = line + strspn(line, BLANKS);
    if (!scan->has_content && *at && *at != '#' && *line != '%') {
        scan->has_content = true;
        scan->is_flow = *at == '{' || *at == '[';
    }
}

/* Goes through a line of a {...}, to its end or else to a place where it may be broken. */
static const char *scan_flow(struct scan *scan, const char *start)
{
    for (const char *at = start; *at; at++) {
        if (scan->quote) {
            if (!*(at += strcspn(at, scan->quote == '"' ? "\"\\" : "'")))
                break;
            if (*at != '\\' && (*at == '"' || at[1] != '\''))
                scan->quote = 0;
            else if (at[1])
                at++;
        } else if (*at == '#' && (at == start || strchr(BLANKS, at[-1]))) {
            break;
        } else if (*at > ' ' || *at & 0x80) {
            if ((*at == '"' || *at == '\'') && strchr("{[,:", scan->last))
                scan->quote = *at;
            scan->depth += *at == '{' || *at == '[';
            scan->depth -= (*at == '}' || *at == ']') && scan->depth > 0;
            scan->deepest = MAX(scan->deepest, scan->depth);
            scan->last = *at;
            if (at - start >= LONGEST_RUN && strchr("{[,", *at))
                return at + 1;
        }
    }
    return NULL;
}

/* YAML forbids indenting with tabs, which editors do all the same. And a bracket may begin a key
 * until its line ends, so libfyaml keeps 200 bytes for each token till then. */
static void add_line(struct text_reader *reader, struct scan *scan, const char *content)
{
    const char *rest = reader->line, *end = rest + reader->line_size;
    for (; *rest == '\t'; rest++)
        text_add(&reader->source, "  ");
    while (scan->is_flow && (content = scan_flow(scan, content))) {
        text_append(&reader->source, rest, (size_t)(content - rest));
        text_add(&reader->source, DOCUMENT_SOFT_BREAK);
        rest = content;
    }
    text_append(&reader->source, rest, (size_t)(end - rest));
}

/* libfyaml would take in all of the brackets before it gave the first. */
static bool is_too_deep(const struct text_reader *reader, struct scan scan)
{
    if (!scan.is_flow && reader->line_size > LONGEST_RUN)
        for (const char *at = reader->line + strspn(reader->line, BLANKS "-"); at;)
            at = scan_flow(&scan, at);
    return scan.deepest > DOCUMENT_DEEPEST;
}

/* Gives the number of its first line, or 0 if there is no more. */
static uint32_t read_source(struct text_reader *reader)
{
    struct scan scan = {0};
    uint32_t first_line = 0;
    reader->source.length = 0;
    while (read_line(reader)) {
        bool begins = has_marker(reader->line, "---"), ends = has_marker(reader->line, "...");
        if (scan.has_content && (begins || ends)) {
            reader->line_is_unread = true;
            break;
        }
        const char *content = reader->line + (begins || ends ? 3 : 0);
        notice_content(&scan, content);
        if (!scan.has_content)
            continue;
        /* Otherwise the {...} could be a key, and libfyaml keeps its every token until it knows. */
        if (!first_line && scan.is_flow && !begins)
            text_add(&reader->source, "--- ");
        first_line = first_line ? first_line : reader->line_number;
        add_line(reader, &scan, content);
        if (reader->source.failed || reader->source.length > LARGEST_SOURCE)
            return refuse(reader, "the message is too large");
        if (is_too_deep(reader, scan))
            return refuse(reader, "it is nested too deeply");
        if (scan.is_flow && scan.depth == 0)
            break;
    }
    return text_reader_error(reader) ? 0 : first_line;
}

struct text_reader *text_reader_open(FILE *stream, const ridl_type *type)
{
    struct text_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->stream = stream;
        reader->type = type;
    }
    return reader;
}

void text_reader_close(struct text_reader *reader)
{
    if (!reader)
        return;
    if (reader->converted.data && reader->stream)
        fclose(reader->stream);
    document_free(&reader->document);
    free(reader->converted.data);
    free(reader->source.data);
    free(reader->line);
    free(reader);
}

bool text_reader_next(struct text_reader *reader, size_t *room)
{
    uint32_t line = text_reader_error(reader) ? 0 : read_source(reader);
    return line &&
           document_parse(&reader->document, reader->source.data, reader->source.length, line) &&
           (reader->document.nodes.length > 0 || refuse(reader, "there is no message")) &&
           build_message(&reader->document, reader->type, NULL, 0, room);
}

bool text_reader_fill(struct text_reader *reader, void *loan, int64_t now)
{
    return build_message(&reader->document, reader->type, loan, now, &(size_t){0});
}

const char *text_reader_error(const struct text_reader *reader)
{
    return *reader->document.error ? reader->document.error : NULL;
}
