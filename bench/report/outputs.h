/* Where a report goes, beside the table. Each failure ends the program with its reason. */
#ifndef RIDL_BENCH_REPORT_OUTPUTS_H
#define RIDL_BENCH_REPORT_OUTPUTS_H

#include <jansson.h>
#include <stdbool.h>

/* Paths, or NULL. */
struct outputs {
    const char *json; /* "-" is standard output */
    const char *html;
    const char *charts; /* a folder */
    const char *compare;
    json_t *old; /* read from `compare` */
};

json_t *report_load(const char *path);

bool outputs_take_stdout(const struct outputs *outputs);

/* Before the run, so that none is wasted on a wrong path. It touches no earlier report.
 * `from` is the report that will be read instead of running, or NULL. */
void outputs_prepare(struct outputs *outputs, const char *from);

/* Gives the exit status, which is the comparison's. */
int outputs_finish(struct outputs *outputs, const json_t *report);

#endif
