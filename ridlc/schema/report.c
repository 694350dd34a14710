#include "ridlc/schema/store.h"
#include "ridlc/schema/utf8.h"

#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_GUESS = 96
};

static void locate(schema_diagnostic *report, schema_place place)
{
    report->file = place.source ? place.source->path : NULL;
    if (!place.source || !place.at)
        return;
    const char *line = place.source->text;
    report->at = place.at;
    if (!*place.at && place.at > line)
        report->at--; /* the end of the text shows as the end of its last line */
    report->line = report->column = 1;
    for (const char *end; (end = memchr(line, '\n', (size_t)(report->at - line))); line = end + 1)
        report->line++;
    report->line_start = line;
    for (; line < report->at; line++)
        report->column += !utf8_continues(*line);
    if (place.source->origins)
        locate(report, place.source->origins[report->line - 1]);
}

PRINTF_LIKE(4, 0)
static void add_report(schema_store *store, schema_severity severity, schema_place place,
                       const char *format, va_list arguments)
{
    if (place.source && severity == SCHEMA_ERROR)
        place.source->errors++;
    store->suggestion_wanted = !store->muted && store->counts[severity]++ < SCHEMA_MAX_REPORTS;
    if (!store->suggestion_wanted)
        return;

    strbuf message = {0};
    strbuf_vprintf(&store->memory, &message, format, arguments);
    schema_diagnostic *report = arena_alloc(&store->memory, sizeof *report);
    report->severity = severity;
    report->message = message.data;
    locate(report, place);
    if (store->last_report)
        store->last_report->next = report;
    else
        store->first_report = report;
    store->last_report = report;
}

void report_error(schema_store *store, schema_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_report(store, SCHEMA_ERROR, place, format, arguments);
    va_end(arguments);
}

void report_warning(schema_store *store, schema_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_report(store, SCHEMA_WARNING, place, format, arguments);
    va_end(arguments);
}

void report_tolerable(schema_store *store, schema_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_report(store, store->lenient ? SCHEMA_WARNING : SCHEMA_ERROR, place, format, arguments);
    va_end(arguments);
    if (store->suggestion_wanted)
        store->last_report->tolerable = !store->lenient;
}

void report_suggestion(schema_store *store, const char *format, ...)
{
    if (!store->suggestion_wanted)
        return;
    strbuf suggestion = {0};
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(&store->memory, &suggestion, format, arguments);
    va_end(arguments);
    store->last_report->suggestion = suggestion.data;
}

void report_likely(schema_store *store, const char *meant)
{
    if (meant)
        report_suggestion(store, "did you mean '%s'?", meant);
}

/* Edits between two words; a swap of neighbours is one, and case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_GUESS + 1][LONGEST_GUESS + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int least = (int)(i + j);
            if (i && j) {
                least = cost[i - 1][j - 1] + ((a[i - 1] | 0x20) != (b[j - 1] | 0x20));
                least = MIN(least, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)least;
        }
    }
    return cost[a_length][b_length];
}

void spelling_consider(spelling *guess, const char *candidate)
{
    size_t length = strnlen(guess->word, LONGEST_GUESS + 1), other = strlen(candidate);
    if (length > LONGEST_GUESS || other > LONGEST_GUESS)
        return;
    size_t distance = edit_distance(guess->word, length, candidate, other);
    if (distance <= MIN((length + 1) / 3, 3) && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
