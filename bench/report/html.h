#ifndef RIDL_BENCH_REPORT_HTML_H
#define RIDL_BENCH_REPORT_HTML_H

#include <jansson.h>
#include <stdio.h>

/* Writes one page, which has no script and loads nothing. `charts` are charts_of the report. */
void html_write(FILE *file, const json_t *report, const json_t *charts);

#endif
