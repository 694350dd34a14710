#include "ridlc/diagnostics.h"

#include "ridlc/schema/utf8.h"
#include "ridlc/visible.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum {
    CONTEXT = 120 /* bytes of a long line shown on each side of the caret */
};

static const char *shown(arena *memory, const char *text)
{
    return visible_text(memory, text, strlen(text));
}

static int width_of(const char *text)
{
    int width = 0;
    while (*text) {
        int cells = wcwidth((wchar_t)utf8_next(&text));
        width += cells < 0 ? 1 : cells;
    }
    return width;
}

static void print_source_line(arena *memory, const schema_diagnostic *report)
{
    const char *at = report->at, *line_end = strchrnul(at, '\n');
    const char *start = at - report->line_start > CONTEXT ? at - CONTEXT : report->line_start;
    const char *end = line_end - at > CONTEXT ? at + CONTEXT : line_end;
    while (utf8_continues(*start))
        start++;
    while (utf8_continues(*end))
        end++;
    const char *before = arena_printf(memory, "%s%s", start > report->line_start ? "..." : "",
                                      visible_text(memory, start, (size_t)(at - start)));
    fprintf(stderr, "%5u | %s%s%s\n      | %*s^\n", report->line, before,
            visible_text(memory, at, (size_t)(end - at)), end < line_end ? "..." : "",
            width_of(before), "");
}

static void print_one(arena *memory, const schema_diagnostic *report)
{
    const char *where = shown(memory, report->file ? report->file : "ridlc");
    if (report->line)
        where = arena_printf(memory, "%s:%u:%u", where, report->line, report->column);
    fprintf(stderr, "%s: %s: %s%s\n", where, report->severity == SCHEMA_ERROR ? "error" : "warning",
            shown(memory, report->message), report->tolerable ? " [--lenient allows it]" : "");
    if (report->line)
        print_source_line(memory, report);
    if (report->suggestion)
        fprintf(stderr, "      = %s\n", shown(memory, report->suggestion));
}

void print_diagnostics(arena *memory, const schema_store *store)
{
    for (const schema_diagnostic *report = schema_diagnostics(store); report; report = report->next)
        print_one(memory, report);
    for (schema_severity severity = SCHEMA_WARNING; severity <= SCHEMA_ERROR; severity++)
        if (schema_count(store, severity) > SCHEMA_MAX_REPORTS)
            fprintf(stderr, "ridlc: only the first %d %s are shown\n", SCHEMA_MAX_REPORTS,
                    severity == SCHEMA_ERROR ? "errors" : "warnings");
}
