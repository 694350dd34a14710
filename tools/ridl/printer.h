/* Messages on standard output, as YAML or JSON. They gather until printer_flush. */
#ifndef RIDL_TOOLS_RIDL_PRINTER_H
#define RIDL_TOOLS_RIDL_PRINTER_H

#include "tools/text/text.h"

#include <ridl/observe.h>

#include <argp.h>

/* Starts as all zeros. The caller frees `text.data`. */
struct printer {
    bool is_json, is_full;
    struct text text;
};

/* --json and --full, for an argp child whose input is a printer. */
extern const struct argp printer_grammar;

void print_value(struct printer *printer, struct text_value value);

/* A step of a call, with its message if it has a type. A `call` of 0 is left out. */
void print_event(struct printer *printer, const ridl_observation *event, const void *message);

/* Ends a YAML document. */
void print_separator(struct printer *printer);

/* "succeeded", "cancelled" and so on */
const char *outcome_name(ridl_status outcome);

/* False, having said why, if it cannot write. Once should_stop, a stalled pipe is given up. */
bool printer_flush(struct printer *printer);

#endif
