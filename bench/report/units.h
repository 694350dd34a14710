/* Figures as short text. Returned by value, so that several can be arguments of one printf. */
#ifndef RIDL_BENCH_REPORT_UNITS_H
#define RIDL_BENCH_REPORT_UNITS_H

#include <jansson.h>

struct cell {
    char text[64];
};

__attribute__((format(printf, 1, 2))) struct cell cell_of(const char *format, ...);

struct cell bytes_cell(double bytes);
struct cell time_cell(double ns);
struct cell percent_cell(double percent);
struct cell rate_cell(double per_second);
struct cell count_cell(double count);

/* A dash if the figure is absent. */
struct cell cell_at(const json_t *object, const char *key, struct cell (*format)(double));

#endif
