#include "bench/report/html.h"

#include "bench/report/fields.h"
#include "bench/report/markup.h"
#include "bench/report/svg.h"
#include "bench/report/targets.h"
#include "bench/report/units.h"

static const char style[] =
    "body{margin:0;background:#f1f4f8;color:#1c2430;"
    "font:15px/1.5 system-ui,Helvetica,Arial,sans-serif}\n"
    "header{background:#12213d;color:#d5deee}\n"
    "header>div,main{max-width:1340px;margin:auto;padding:28px 24px}\n"
    "h1{margin:0;color:#fff;font-size:28px}\n"
    "h2{margin:44px 0 0;font-size:21px}section:first-child h2{margin-top:0}\n"
    "p{margin:4px 0 14px;max-width:62em}main p{color:#4d5968}\n"
    "nav{display:flex;flex-wrap:wrap;gap:6px}\n"
    "nav a{padding:3px 12px;border-radius:14px;background:#26395e;color:#fff;"
    "text-decoration:none}\n"
    "nav a.missed{background:#a3352b}\n"
    ".charts{columns:2 540px;gap:14px}figure:last-child{margin:0}\n"
    "figure,.card{border-radius:10px;background:#fff;box-shadow:0 1px 3px #1c243022}\n"
    "figure{margin:0 0 14px;break-inside:avoid}\n"
    "figure svg{display:block;width:100%;height:auto}\n"
    ".card{margin-top:14px;padding:10px 20px;overflow-x:auto}\n"
    "summary{cursor:pointer;font-weight:600}\n"
    "table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:5px 18px 5px 0;text-align:left;vertical-align:top}\n"
    "th{color:#5f6b7a;font-weight:500}td{border-top:1px solid #e9edf2}\n"
    "tr:first-child td{border:0}td:first-child,.figures td{white-space:nowrap}\n"
    ".figures :is(td,th):nth-child(n+3){text-align:right}\n"
    "i{display:inline-block;width:10px;height:10px;margin-right:8px;border-radius:5px}\n"
    "td.holds{color:#12793f;font-weight:600}td.missed{color:#c0271b;font-weight:600}\n"
    "td.noisy{color:#946200;font-weight:600}\n";

static const char method[] =
    "<section id='method'><h2>Method</h2><div class='card'>\n"
    "<p><b>Equal work.</b> Every subject runs in processes of its own, with the same messages, "
    "queue depth and warm-up. Each field is written and checked. A transport that copies pays for "
    "its copies and its serialisation. <code>floor</code> is one cache line between two processes, "
    "with no payload.</p>\n"
    "<p><b>Equal waits.</b> A reader spins, or sleeps in the kernel until it is woken. "
    "<code>auto</code> is ridl's own mix of the two, so read it together with its CPU.</p>\n"
    "<p><b>Rounds.</b> Subjects take short turns in shuffled order. A virtual machine can move its "
    "CPUs between near and far cores within seconds, which changes every figure severalfold. So a "
    "target's ratio is taken within each round, and the report gives the median of those with its "
    "quartiles. Rows whose verdict is within the noise get further rounds. Charts and tables pool "
    "the rounds that every row played, so a step in a curve may be a "
    "change of placement.</p>\n"
    "<p><b>Pacing.</b> A paced sender keeps a fixed schedule, so a stall counts against every "
    "sample that it delays. Percentiles are by nearest rank. CPU and memory include each subject's "
    "threads and daemons; net CPU leaves out the pacing and the pixel work.</p>\n"
    "</div></section>\n";

/* NULL past the last. `next` starts at 0. */
static const json_t *next_of(const json_t *list, const char *scenario, size_t *next)
{
    const json_t *item;
    while ((item = json_array_get(list, (*next)++)) && !text_is(item, "scenario", scenario))
        continue;
    return item;
}

static void write_header(FILE *file, const json_t *report)
{
    const json_t *machine = json_object_get(report, "machine");
    struct verdicts count = targets_count(report, NULL);
    markup(file,
           "<header><div><h1>ridl benchmark</h1>\n<p>%s %s, %g CPUs, Linux %s. "
           "Targets: %g held, %g missed.",
           text_at(machine, "cpu"), text_at(machine, "architecture"), number_at(machine, "cpus"),
           text_at(machine, "kernel"), (double)count.held, (double)count.missed);
    if (count.noisy)
        markup(file, " Of those, %g " NOISE_NOTE ".", (double)count.noisy);
    markup(file, "</p>\n<nav>");
    const json_t *scenarios = json_object_get(report, "scenarios");
    for (size_t i = 0; i < json_array_size(scenarios); i++) {
        const char *name = text_at(json_array_get(scenarios, i), "name");
        size_t missed = targets_count(report, name).missed;
        markup(file, "<a href='#%s' class='%s'>%s%s</a>", name, missed ? "missed" : "", name,
               missed ? cell_of(": %zu missed", missed).text : "");
    }
    markup(file, "<a href='#subjects'>subjects</a><a href='#machine'>machine</a>"
                 "<a href='#method'>method</a></nav></div></header>\n");
}

static void begin_row(FILE *file, const char *subject)
{
    markup(file, "<tr><td><i style='background:%s'></i>%s", svg_colour_of(subject), subject);
}

static void write_targets(FILE *file, const json_t *targets, const char *scenario)
{
    size_t next = 0;
    const json_t *target = next_of(targets, scenario, &next);
    if (!target)
        return;
    markup(file, "<div class='card'><table><tr><th>Target for<th>Figure<th>Limit"
                 "<th>Median (quartiles)<th>\n");
    for (; target; target = next_of(targets, scenario, &next)) {
        const char *look = true_at(target, "within_noise") ? "noisy"
                           : true_at(target, "holds")      ? "holds"
                                                           : "missed";
        begin_row(file, text_at(target, "subject"));
        markup(file, "<td>%s<td>%s<td>%s<td class='%s'>%s\n", text_at(target, "what"),
               text_at(target, "limit"), text_at(target, "measured"), look, target_verdict(target));
    }
    markup(file, "</table></div>\n");
}

static void write_results(FILE *file, const json_t *results, const char *scenario)
{
    static const struct {
        const char *heading, *part, *key;
        struct cell (*format)(double);
    } columns[] = {{"Size", NULL, "bytes", bytes_cell},
                   {"Messages", NULL, "msgs_per_s", rate_cell},
                   {"p50", NULL, "p50_ns", time_cell},
                   {"p99", NULL, "p99_ns", time_cell},
                   {"p99.9", NULL, "p999_ns", time_cell},
                   {"Maximum", NULL, "max_ns", time_cell},
                   {"Whole, p50", "whole", "p50_ns", time_cell},
                   {"Lost", NULL, "lost", count_cell},
                   {"CPU", NULL, "cpu_percent", percent_cell},
                   {"Net CPU", NULL, "transport_cpu_percent", percent_cell},
                   {"Memory", NULL, "memory_bytes", bytes_cell}};
    enum {
        COUNT = sizeof columns / sizeof *columns
    };
    bool used[COUNT] = {0};
    size_t next = 0, rounds = 0;
    for (const json_t *result; (result = next_of(results, scenario, &next));) {
        rounds = (size_t)number_at(result, "full_rounds");
        for (size_t i = 0; i < COUNT; i++)
            used[i] |=
                json_object_get(result, columns[i].part ? columns[i].part : columns[i].key) != NULL;
    }
    markup(file,
           "<details class='card'><summary>All figures, from %g round%s</summary>"
           "<table class='figures'><tr><th>Subject<th>Variant",
           (double)rounds, rounds == 1 ? "" : "s");
    for (size_t i = 0; i < COUNT; i++)
        if (used[i])
            markup(file, "<th>%s", columns[i].heading);
    next = 0;
    for (const json_t *result; (result = next_of(results, scenario, &next));) {
        begin_row(file, text_at(result, "subject"));
        markup(file, "<td>%s", text_at(result, "variant"));
        for (size_t i = 0; i < COUNT; i++) {
            const json_t *part =
                columns[i].part ? json_object_get(result, columns[i].part) : result;
            if (used[i])
                markup(file, "<td>%s", cell_at(part, columns[i].key, columns[i].format).text);
        }
        markup(file, "\n");
    }
    markup(file, "</table></details>\n");
}

static void write_skipped(FILE *file, const json_t *skipped, const char *scenario)
{
    size_t next = 0;
    const json_t *skip = next_of(skipped, scenario, &next);
    if (!skip)
        return;
    markup(file, "<div class='card'><table><tr><th>Skipped<th>Reason\n");
    for (; skip; skip = next_of(skipped, scenario, &next)) {
        begin_row(file, text_at(skip, "subject"));
        markup(file, "<td>%s\n", text_at(skip, "reason"));
    }
    markup(file, "</table></div>\n");
}

static void write_scenario(FILE *file, const json_t *report, const json_t *charts,
                           const json_t *scenario)
{
    const char *name = text_at(scenario, "name");
    markup(file, "<section id='%s'><h2>%s</h2><p>%s</p>\n", name, name,
           text_at(scenario, "summary"));
    if (scenario_was_disturbed(report, name))
        markup(file, "<p><b>" DISTURBED_NOTE "</b></p>\n");
    markup(file, "<div class='charts'>");
    size_t next = 0;
    for (const json_t *chart; (chart = next_of(charts, name, &next));) {
        markup(file, "<figure id='%s'>", text_at(chart, "name"));
        svg_write(file, chart);
        markup(file, "</figure>\n");
    }
    markup(file, "</div>\n");
    write_targets(file, json_object_get(report, "targets"), name);
    write_results(file, json_object_get(report, "results"), name);
    write_skipped(file, json_object_get(report, "skipped"), name);
    markup(file, "</section>\n");
}

static void write_subjects(FILE *file, const json_t *subjects)
{
    markup(file, "<section id='subjects'><h2>Subjects</h2><div class='card'><table>"
                 "<tr><th>Subject<th>Version<th>Build<th>Settings\n");
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        const json_t *subject = json_array_get(subjects, i);
        begin_row(file, text_at(subject, "name"));
        markup(file, "<td>%s<td>%s<td>%s\n", text_at(subject, "version"), text_at(subject, "build"),
               text_at(subject, "settings"));
    }
    markup(file, "</table></div></section>\n");
}

static void write_machine(FILE *file, const json_t *machine)
{
    markup(file,
           "<section id='machine'><h2>Machine</h2><div class='card'><table>\n"
           "<tr><td>Processor<td>%s %s, %g CPUs\n<tr><td>Memory<td>%s\n<tr><td>Kernel<td>Linux %s\n"
           "<tr><td>Governor<td>%s\n<tr><td>Clock<td>%s, %s to read\n<tr><td>Workers<td>",
           text_at(machine, "cpu"), text_at(machine, "architecture"), number_at(machine, "cpus"),
           cell_at(machine, "memory_bytes", bytes_cell).text, text_at(machine, "kernel"),
           *text_at(machine, "governor") ? text_at(machine, "governor") : "not told",
           text_at(machine, "clock_source"), cell_at(machine, "clock_read_ns", time_cell).text);
    const json_t *pinning = json_object_get(machine, "pinning");
    markup(file, "%s", json_array_size(pinning) ? "on CPUs " : "not pinned");
    for (size_t i = 0; i < json_array_size(pinning); i++)
        markup(file, "%s%g", i ? ", " : "", item_at(pinning, i));
    markup(file,
           "%s\n<tr><td>Priority<td>%s%s%s\n<tr><td>Load<td>%g busy processes\n"
           "</table></div></section>\n",
           true_at(machine, "one_core") ? ", which are threads of one core" : "",
           true_at(machine, "fifo") ? "real-time" : "ordinary",
           *text_at(machine, "fifo_refused") ? "; real-time was refused: " : "",
           text_at(machine, "fifo_refused"), number_at(machine, "load"));
}

void html_write(FILE *file, const json_t *report, const json_t *charts)
{
    fprintf(file,
            "<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n"
            "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
            "<title>ridl benchmark</title>\n<style>\n%s</style>\n",
            style);
    write_header(file, report);
    fputs("<main>\n", file);
    const json_t *scenarios = json_object_get(report, "scenarios");
    for (size_t i = 0; i < json_array_size(scenarios); i++)
        write_scenario(file, report, charts, json_array_get(scenarios, i));
    write_subjects(file, json_object_get(report, "subjects"));
    write_machine(file, json_object_get(report, "machine"));
    fprintf(file, "%s</main></html>\n", method);
}
