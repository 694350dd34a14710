#ifndef RIDL_BENCH_REPORT_SVG_H
#define RIDL_BENCH_REPORT_SVG_H

#include <jansson.h>
#include <stdio.h>

/* Draws one of charts_of's as an element that can also be a whole file. */
void svg_write(FILE *file, const json_t *chart);

/* The same in every chart and run. */
const char *svg_colour_of(const char *subject);

#endif
