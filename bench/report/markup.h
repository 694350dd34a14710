#ifndef RIDL_BENCH_REPORT_MARKUP_H
#define RIDL_BENCH_REPORT_MARKUP_H

#include <stdio.h>

/* As fprintf, for HTML and SVG. It knows only %s, which is escaped for an element or a quoted
 * attribute, %g and %%. */
__attribute__((format(printf, 2, 3))) void markup(FILE *file, const char *format, ...);

#endif
