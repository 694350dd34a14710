/* Messages from YAML or JSON. A text may hold several: between `---` lines, or as one {...} after
 * another, each beginning a line. A reader is used by one thread at a time. */
#ifndef RIDL_TOOLS_TEXT_READER_H
#define RIDL_TOOLS_TEXT_READER_H

#include "tools/text/text.h"

#include <stdio.h>

struct text_reader;

/* Both must outlive the reader, which closes neither. NULL if there is no memory. */
struct text_reader *text_reader_open(FILE *stream, const ridl_type *type);
void text_reader_close(struct text_reader *reader);

/* Reads one more message, blocking for no more input than that takes, and checks all of it. Gives
 * the room that its loan needs. False at the end, and after a fault. */
bool text_reader_next(struct text_reader *reader, size_t *room);

/* Puts that message in a new loan, as often as wanted, also after the end. `now`, in nanoseconds
 * since 1970, is for `stamp: now` and `header: auto`. */
bool text_reader_fill(struct text_reader *reader, void *loan, int64_t now);

/* The fault, with its line and its field's path; NULL if there has been none. It quotes the input,
 * so it may hold control characters. */
const char *text_reader_error(const struct text_reader *reader);

#endif
