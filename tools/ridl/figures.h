/* Numbers for people: three digits and a unit, in ASCII. NAN, or a negative count, is "-". */
#ifndef RIDL_TOOLS_RIDL_FIGURES_H
#define RIDL_TOOLS_RIDL_FIGURES_H

#include <stdint.h>

/* Use one within the statement that made it: printf("%s", figure_in("Hz", rate).text). */
struct figure {
    char text[32];
};

/* "30.0 Hz", "36.9 MB/s"; the prefixes are powers of 1,000. */
struct figure figure_in(const char *unit, double value);

/* "90.0 ns", "1.25 ms" */
struct figure figure_of_time(double nanoseconds);

/* Exact up to 999,999, and then as "1.20 M". */
struct figure figure_of_count(int64_t count);

#endif
