#include "bench/report/outputs.h"

#include "bench/harness/process.h"
#include "bench/report/charts.h"
#include "bench/report/compare.h"
#include "bench/report/fields.h"
#include "bench/report/html.h"
#include "bench/report/svg.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

json_t *report_load(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        die("cannot read %s: %s", path, strerror(errno));
    /* An editor may have added a byte order mark. */
    int first = fgetc(file);
    if (first != 0xEF || fgetc(file) != 0xBB || fgetc(file) != 0xBF)
        ungetc(first, file);
    json_error_t error;
    json_t *report = json_loadf(file, 0, &error);
    if (ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (!report)
        die("%s is not valid JSON, at line %d and column %d", path, error.line, error.column);
    if (json_unpack(report, "{s[] s[]}", "scenarios", "results") != 0)
        die("%s is not a report of ridl-bench --json: it has no scenarios and results", path);
    return report;
}

bool outputs_take_stdout(const struct outputs *outputs)
{
    return outputs->json && strcmp(outputs->json, "-") == 0;
}

static void require_writable(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file >= 0)
        unlink(path);
    else if (errno == EEXIST)
        file = open(path, O_WRONLY | O_CREAT | O_NONBLOCK, 0666);
    if (file < 0 && errno != ENXIO) /* a pipe that has no reader yet */
        die("cannot write %s: %s", path, strerror(errno));
    close(file);
}

static void make_folder(const char *path)
{
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        die("cannot make the folder %s: %s", path, strerror(errno));
    int folder = open(path, O_DIRECTORY);
    if (folder < 0 || access(path, W_OK) != 0)
        die("cannot write in %s: %s", path, strerror(errno));
    close(folder);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (!a || !b)
        return false;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void outputs_prepare(struct outputs *outputs, const char *from)
{
    if (is_same_file(outputs->html, outputs->json) || is_same_file(outputs->html, from) ||
        is_same_file(outputs->html, outputs->compare))
        die("--html %s would overwrite a run's JSON", outputs->html);
    if (outputs->compare)
        outputs->old = report_load(outputs->compare);
    if (outputs->json && !outputs_take_stdout(outputs))
        require_writable(outputs->json);
    if (outputs->html)
        require_writable(outputs->html);
    if (outputs->charts)
        make_folder(outputs->charts);
}

static FILE *begin(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        die("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void end(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        die("cannot write %s: %s", path, strerror(errno));
}

static void write_json(const struct outputs *outputs, const json_t *report)
{
    FILE *file = outputs_take_stdout(outputs) ? stdout : begin(outputs->json);
    json_dumpf(report, file, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    fputc('\n', file);
    if (file != stdout)
        end(file, outputs->json);
}

static void write_chart(const char *folder, const json_t *chart)
{
    char *path;
    if (asprintf(&path, "%s/%s.svg", folder, text_at(chart, "name")) < 0)
        die("out of memory");
    FILE *file = begin(path);
    svg_write(file, chart);
    end(file, path);
    free(path);
}

int outputs_finish(struct outputs *outputs, const json_t *report)
{
    if (outputs->json)
        write_json(outputs, report);
    json_t *charts = charts_of(report);
    if (outputs->html) {
        FILE *file = begin(outputs->html);
        html_write(file, report, charts);
        end(file, outputs->html);
    }
    for (size_t i = 0; outputs->charts && i < json_array_size(charts); i++)
        write_chart(outputs->charts, json_array_get(charts, i));
    json_decref(charts);

    bool passed = !outputs->old || compare_reports(outputs_take_stdout(outputs) ? stderr : stdout,
                                                   outputs->old, report);
    json_decref(outputs->old);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the report to standard output");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
