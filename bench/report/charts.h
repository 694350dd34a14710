/* Chooses what to draw from a report. svg.h draws it. A chart is an object of:
 *
 *   name         for a file or a link: letters, digits and `-`
 *   scenario, title, note, machine
 *   shape, x, y  an `enum chart_shape`, and the `enum unit` of each axis
 *   series       each with a `subject`, a `label`, a `group`, `dashed`, and `points` of [x, y]
 *
 * Ranges and bars have a row for each series. Its one point has the value as x, and as y the
 * range's other end. Every value on a logarithmic axis is above 0, and no list is empty. */
#ifndef RIDL_BENCH_REPORT_CHARTS_H
#define RIDL_BENCH_REPORT_CHARTS_H

#include <jansson.h>

enum chart_shape {
    CHART_LINES,  /* both axes are logarithmic */
    CHART_RANGES, /* logarithmic */
    CHART_BARS
};

enum unit {
    UNIT_COUNT,
    UNIT_NS,
    UNIT_BYTES,
    UNIT_PER_SECOND,
    UNIT_PERCENT,
    UNIT_ONE_IN /* a percentile, as the n of "one in n is slower" */
};

/* A new array, scenario by scenario. */
json_t *charts_of(const json_t *report);

#endif
