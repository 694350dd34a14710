#include "bench/report/svg.h"

#include "bench/harness/process.h"
#include "bench/report/charts.h"
#include "bench/report/fields.h"
#include "bench/report/markup.h"
#include "bench/report/units.h"
#include "bench/subjects/subject.h"

#include <math.h>
#include <stdlib.h>

#define INK "#1c2430"
#define FAINT_INK "#5f6b7a"
#define RULE "#e3e7ed"

enum {
    WIDTH = 720,
    MARGIN = 20,
    TOP = 72,    /* of the plot */
    BOTTOM = 52, /* below it */
    LINES_HEIGHT = 290,
    LINES_LEFT = 76,
    LINES_RIGHT = 528,
    ROWS_LEFT = 160,
    ROWS_RIGHT = 624,
    ROW = 24,
    LABEL_HEIGHT = 15,
    MOST_TICKS = 16
};

struct axis {
    enum unit unit;
    bool logarithmic;
    double low, high;  /* values */
    double start, end; /* and where they are drawn */
    double ticks[MOST_TICKS];
    size_t tick_count;
};

const char *svg_colour_of(const char *subject)
{
    static const char *const colours[][2] = {
        {"floor", "#8a94a3"},       {"ridl/iceoryx", "#1251d4"},       {"ridl/shm", "#38a8e8"},
        {"ridl/socket", "#0b9185"}, {"ridl/iceoryx-ports", "#6f5bd6"}, {"iceoryx2", "#e5590c"},
        {"iceoryx", "#c99700"},     {"cyclonedds", "#c92a7a"},         {"zeromq", "#7d4f32"}};
    for (size_t i = 0; i < sizeof colours / sizeof *colours; i++)
        if (strcmp(subject, colours[i][0]) == 0)
            return colours[i][1];
    return INK;
}

static struct cell amount_of(double value, enum unit unit)
{
    static struct cell (*const formats[])(double) = {[UNIT_COUNT] = count_cell,
                                                     [UNIT_NS] = time_cell,
                                                     [UNIT_BYTES] = bytes_cell,
                                                     [UNIT_PER_SECOND] = rate_cell};
    if (unit == UNIT_ONE_IN)
        return cell_of("%.8g%%", 100 - 100 / value);
    return unit == UNIT_PERCENT ? cell_of("%.3g%%", value) : formats[unit](value);
}

static const char *weight_of(const json_t *series)
{
    return is_ridl(text_at(series, "subject")) ? "600" : "400";
}

static double place(const struct axis *axis, double value)
{
    double share = axis->logarithmic
                       ? (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low))
                       : value / axis->high;
    return round((axis->start + share * (axis->end - axis->start)) * 10) / 10;
}

/* Widens the axis to one coordinate of every point. */
static void include(struct axis *axis, const json_t *all, size_t coordinate)
{
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *points = json_object_get(json_array_get(all, i), "points");
        for (size_t j = 0; j < json_array_size(points); j++) {
            double value = item_at(json_array_get(points, j), coordinate);
            axis->low = axis->low > 0 ? fmin(axis->low, value) : value;
            axis->high = fmax(axis->high, value);
        }
    }
}

static void add_tick(struct axis *axis, double value)
{
    if (axis->tick_count < MOST_TICKS && value >= axis->low * 0.999 && value <= axis->high * 1.001)
        axis->ticks[axis->tick_count++] = value;
}

static void choose_linear_ticks(struct axis *axis)
{
    double step = pow(10, floor(log10(axis->high / 6)));
    step *= axis->high <= 12 * step ? 2 : axis->high <= 30 * step ? 5 : 10;
    axis->low = 0;
    for (int i = 0; i < MOST_TICKS; i++)
        add_tick(axis, i * step);
}

static void choose_logarithmic_ticks(struct axis *axis)
{
    if (axis->unit == UNIT_NS || axis->high <= axis->low) {
        axis->low /= axis->unit == UNIT_ONE_IN ? 1 : 1.4;
        axis->high *= 1.4;
    }
    double base = axis->unit == UNIT_BYTES || axis->unit == UNIT_COUNT ? 4 : 10;
    double first = floor(log(axis->low) / log(base));
    bool narrow = axis->high / axis->low < 300;
    for (int i = 0; i < MOST_TICKS; i++) {
        double power = pow(base, first + i);
        add_tick(axis, power);
        if (axis->unit == UNIT_NS ? narrow : axis->unit == UNIT_ONE_IN && power == 1)
            add_tick(axis, 2 * power);
        if (axis->unit == UNIT_NS && narrow)
            add_tick(axis, 5 * power);
    }
}

static void begin(FILE *file, const json_t *chart, double plot_height)
{
    double width = WIDTH, height = TOP + plot_height + BOTTOM, margin = MARGIN;
    markup(file,
           "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%g' height='%g' "
           "viewBox='0 0 %g %g' font-family='system-ui,Helvetica,Arial,sans-serif' font-size='12' "
           "fill='" FAINT_INK "'>\n<title>%s</title>\n"
           "<rect width='100%%' height='100%%' rx='10' fill='#fff'/>\n",
           width, height, width, height, text_at(chart, "title"));
    markup(file, "<text x='%g' y='32' font-size='16' font-weight='600' fill='" INK "'>%s</text>\n",
           margin, text_at(chart, "title"));
    markup(file, "<text x='%g' y='52'>%s</text>\n", margin, text_at(chart, "note"));
    markup(file, "<text x='%g' y='%g' font-size='10' text-anchor='end'>%s%s</text>\n",
           width - margin, height - 12,
           number_at(chart, "shape") == CHART_BARS ? "" : "Logarithmic scale. ",
           text_at(chart, "machine"));
}

static void draw_x_axis(FILE *file, const struct axis *axis, double bottom)
{
    for (size_t i = 0; i < axis->tick_count; i++) {
        double x = place(axis, axis->ticks[i]);
        markup(file,
               "<path d='M%g %gV%g' stroke='" RULE "'/>"
               "<text x='%g' y='%g' text-anchor='middle'>%s</text>\n",
               x, (double)TOP, bottom, x, bottom + 18, amount_of(axis->ticks[i], axis->unit).text);
    }
}

static void draw_y_axis(FILE *file, const struct axis *axis)
{
    for (size_t i = 0; i < axis->tick_count; i++) {
        double y = place(axis, axis->ticks[i]);
        markup(file,
               "<path d='M%g %gH%g' stroke='" RULE "'/>"
               "<text x='%g' y='%g' text-anchor='end'>%s</text>\n",
               (double)LINES_LEFT, y, (double)LINES_RIGHT, LINES_LEFT - 8.0, y + 4,
               amount_of(axis->ticks[i], axis->unit).text);
    }
}

/* A line's name stands beside its last point, or as near as the others leave room for. */
struct label {
    const json_t *series;
    double x, y, shown_y;
};

static int compare_labels(const void *left, const void *right)
{
    const struct label *a = left, *b = right;
    return (a->y > b->y) - (a->y < b->y);
}

static void draw_labels(FILE *file, struct label *labels, size_t count)
{
    qsort(labels, count, sizeof *labels, compare_labels);
    for (size_t i = 0; i < count; i++)
        labels[i].shown_y = fmax(labels[i].y, i ? labels[i - 1].shown_y + LABEL_HEIGHT : 0);
    double lowest = TOP + LINES_HEIGHT;
    for (size_t i = count; i-- > 0;) {
        const struct label *label = &labels[i];
        const char *colour = svg_colour_of(text_at(label->series, "subject"));
        double y = fmin(label->shown_y, lowest);
        lowest = y - LABEL_HEIGHT;
        markup(file,
               "<path d='M%g %gH%gL%g %g' fill='none' stroke='%s' stroke-dasharray='1 3'/>"
               "<text x='%g' y='%g' fill='%s' font-weight='%s'>%s</text>\n",
               label->x, label->y, LINES_RIGHT + 3.0, LINES_RIGHT + 15.0, y, colour,
               LINES_RIGHT + 18.0, y + 4, colour, weight_of(label->series),
               text_at(label->series, "label"));
    }
}

static struct label draw_line(FILE *file, const json_t *series, const struct axis *x,
                              const struct axis *y)
{
    struct label last = {.series = series};
    const char *colour = svg_colour_of(text_at(series, "subject"));
    const json_t *points = json_object_get(series, "points");
    markup(file,
           "<polyline fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s' points='",
           colour, true_at(series, "dashed") ? "6 4" : "none");
    for (size_t i = 0; i < json_array_size(points); i++)
        markup(file, "%g,%g ", place(x, item_at(json_array_get(points, i), 0)),
               place(y, item_at(json_array_get(points, i), 1)));
    markup(file, "'/>\n");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        last.x = place(x, item_at(point, 0));
        last.y = place(y, item_at(point, 1));
        markup(file,
               "<circle cx='%g' cy='%g' r='2.5' fill='%s'><title>%s at %s: %s</title></circle>\n",
               last.x, last.y, colour, text_at(series, "label"),
               amount_of(item_at(point, 0), x->unit).text,
               amount_of(item_at(point, 1), y->unit).text);
    }
    return last;
}

static void draw_lines(FILE *file, const json_t *chart, const json_t *all)
{
    struct axis x = {.unit = (enum unit)number_at(chart, "x"),
                     .logarithmic = true,
                     .start = LINES_LEFT,
                     .end = LINES_RIGHT};
    struct axis y = {.unit = (enum unit)number_at(chart, "y"),
                     .logarithmic = true,
                     .start = TOP + LINES_HEIGHT,
                     .end = TOP};
    include(&x, all, 0);
    include(&y, all, 1);
    choose_logarithmic_ticks(&x);
    choose_logarithmic_ticks(&y);
    begin(file, chart, LINES_HEIGHT);
    draw_x_axis(file, &x, y.start);
    draw_y_axis(file, &y);
    size_t count = json_array_size(all);
    struct label *labels = allocate(count, sizeof *labels);
    for (size_t i = count; i-- > 0;) /* the first is on top */
        labels[i] = draw_line(file, json_array_get(all, i), &x, &y);
    draw_labels(file, labels, count);
    free(labels);
}

static void draw_row(FILE *file, const json_t *series, const struct axis *axis, double y)
{
    const char *colour = svg_colour_of(text_at(series, "subject"));
    const char *weight = weight_of(series);
    const json_t *point = json_array_get(json_object_get(series, "points"), 0);
    double x = place(axis, item_at(point, 0));
    markup(file, "<text x='%g' y='%g' text-anchor='end' fill='" INK "' font-weight='%s'>%s</text>",
           ROWS_LEFT - 12.0, y + 4, weight, text_at(series, "label"));
    if (axis->logarithmic)
        markup(
            file,
            "<path d='M%g %gH%g' stroke='%s' stroke-dasharray='1 3'/>"
            "<path d='M%g %gH%g' stroke='%s' stroke-width='8' stroke-linecap='round' opacity='.3'/>"
            "<circle cx='%g' cy='%g' r='6' fill='%s'/>",
            axis->start, y, x, colour, x, y, place(axis, item_at(point, 1)), colour, x, y, colour);
    else
        markup(file, "<path d='M%g %gH%g' stroke='%s' stroke-width='15'/>", axis->start, y, x,
               colour);
    markup(file,
           "<text x='%g' y='%g' text-anchor='end' fill='" INK "' font-weight='%s'>%s</text>\n",
           (double)(WIDTH - MARGIN), y + 4, weight, amount_of(item_at(point, 0), axis->unit).text);
}

static bool begins_group(const json_t *all, size_t index)
{
    return index == 0 || !text_is(json_array_get(all, index - 1), "group",
                                  text_at(json_array_get(all, index), "group"));
}

static void draw_rows(FILE *file, const json_t *chart, const json_t *all)
{
    struct axis axis = {.unit = (enum unit)number_at(chart, "x"),
                        .logarithmic = number_at(chart, "shape") == CHART_RANGES,
                        .start = ROWS_LEFT,
                        .end = ROWS_RIGHT};
    include(&axis, all, 0);
    if (axis.logarithmic) {
        include(&axis, all, 1);
        choose_logarithmic_ticks(&axis);
    } else {
        choose_linear_ticks(&axis);
    }
    double height = 0;
    for (size_t i = 0; i < json_array_size(all); i++)
        height += begins_group(all, i) ? 2 * ROW : ROW;
    begin(file, chart, height);
    draw_x_axis(file, &axis, TOP + height);
    double y = TOP + ROW / 2.0;
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *series = json_array_get(all, i);
        if (begins_group(all, i)) {
            markup(file,
                   "<path d='M%g %gH%g' stroke='#f1f4f8' stroke-width='20'/>"
                   "<text x='%g' y='%g' font-weight='600'>%s</text>\n",
                   (double)MARGIN, y - 2, (double)(WIDTH - MARGIN), MARGIN + 8.0, y + 2,
                   text_at(series, "group"));
            y += ROW;
        }
        draw_row(file, series, &axis, y);
        y += ROW;
    }
}

void svg_write(FILE *file, const json_t *chart)
{
    const json_t *series = json_object_get(chart, "series");
    if (number_at(chart, "shape") == CHART_LINES)
        draw_lines(file, chart, series);
    else
        draw_rows(file, chart, series);
    markup(file, "</svg>\n");
}
