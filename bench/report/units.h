/* Figures as short text. Returned by value, so that several can be arguments of one printf. */
#ifndef RIDL_BENCH_REPORT_UNITS_H
#define RIDL_BENCH_REPORT_UNITS_H

struct cell {
    char text[64];
};

__attribute__((format(printf, 1, 2))) struct cell cell_of(const char *format, ...);

struct cell bytes_cell(double bytes);
struct cell time_cell(double ns);
struct cell percent_cell(double percent);

#endif
