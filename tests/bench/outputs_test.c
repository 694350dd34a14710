/* --html, --charts and --compare, on reports that are written here so that the answers are known.
 */
#include "tests/bench/program.h"

#include <math.h>
#include <stdlib.h>

#define COMPARE BENCH "--from new.json --compare old.json"

enum {
    ROUNDS = 40
};

/* A subject takes `near` ns in a round whose floor is 50, and four times that at 200. */
struct run {
    double near, scatter;
    unsigned far_rounds, lost;
    bool is_rate;
};

static json_t *add_result(const char *scenario, const char *subject, const char *variant,
                          const char *more)
{
    if (!report)
        report = json_pack("{s[] s[]}", "scenarios", "results");
    json_t *scenarios = json_object_get(report, "scenarios");
    if (!text_is(json_array_get(scenarios, json_array_size(scenarios) - 1), "name", scenario))
        json_array_append_new(scenarios, json_pack("{ss}", "name", scenario));
    json_t *result = json_pack("{ss ss ss ss s[]}", "scenario", scenario, "subject", subject,
                               "variant", variant, "wait", "spin", "rounds");
    cr_assert_eq(json_object_update_new(result, json_loads(more, 0, NULL)), 0);
    json_array_append_new(json_object_get(report, "results"), result);
    return result;
}

static void save(const char *path)
{
    cr_assert_eq(json_dump_file(report, path, 0), 0);
    json_decref(report);
    report = NULL;
}

static void save_run(const char *path, struct run run)
{
    json_t *floor = add_result("s", "floor", "spin", "{}");
    json_t *ours = add_result("s", "ridl/shm", "spin", run.is_rate ? "{\"msgs_per_s\": 1}" : "{}");
    json_object_set_new(ours, "lost", json_integer(run.lost));
    for (unsigned i = 0; i < ROUNDS; i++) {
        double placement = i < run.far_rounds ? 4 : 1;
        double noise = 1 + run.scatter * ((int)(i % 5) - 2) / 2;
        json_array_append_new(json_object_get(floor, "rounds"), json_real(50 * placement));
        json_array_append_new(json_object_get(ours, "rounds"),
                              json_real(run.near * placement * noise));
    }
    save(path);
}

static void expect_comparison(struct run old, struct run new, int status, const char *words)
{
    save_run("old.json", old);
    save_run("new.json", new);
    expect_run(COMPARE, status, words);
}

/* The nth value of an attribute in the output, as in "cx='". */
static double attribute(const char *opening, unsigned index)
{
    const char *place = output;
    for (unsigned i = 0; i <= index; i++) {
        place = strstr(place, opening);
        cr_assert_not_null(place, "too few %s in: %s", opening, output);
        place += strlen(opening);
    }
    return strtod(place, NULL);
}

static void clear_up(void)
{
    expect_run("rm -rf old.json new.json page.html charts", 0, "");
    tear_down();
}

TestSuite(outputs, .init = set_up, .fini = clear_up, .timeout = 120);

Test(outputs, a_change_past_the_noise_is_a_regression_or_better)
{
    struct run old = {.near = 100, .scatter = 0.04, .far_rounds = 10}, slower = old;
    slower.near = 130;
    expect_comparison(old, slower, 1, "100 ns    130 ns    +30%    8%     REGRESSION");
    expect_comparison(slower, old, 0, "-23%    8%     better");
    old.is_rate = slower.is_rate = true;
    expect_comparison(old, slower, 0, "better");
    expect_comparison(slower, old, 1, "REGRESSION");
}

Test(outputs, a_change_within_the_noise_or_a_small_one_is_none)
{
    expect_comparison((struct run){.near = 100, .scatter = 0.4},
                      (struct run){.near = 130, .scatter = 0.4}, 0, "same");
    expect_comparison((struct run){.near = 100}, (struct run){.near = 105}, 0, "same");
}

Test(outputs, a_change_of_placement_neither_makes_nor_hides_a_regression)
{
    struct run near = {.near = 100, .far_rounds = 5}, far = {.near = 100, .far_rounds = 35};
    expect_comparison(near, far, 0, "+0%");
    near.near = 150;
    expect_comparison(far, near, 1, "+50%");
}

Test(outputs, runs_that_cannot_be_compared_do_not_pass)
{
    expect_comparison((struct run){.near = 100}, (struct run){.near = 100, .far_rounds = ROUNDS}, 1,
                      "no like rounds");
    add_result("another", "ridl/shm", "spin", "{}");
    save("old.json");
    expect_run(COMPARE, 1, "Not in the old run: 1");
}

Test(outputs, a_new_loss_is_a_regression)
{
    expect_comparison((struct run){.near = 100}, (struct run){.near = 100, .lost = 1}, 1,
                      "it lost messages");
}

Test(outputs, another_contract_or_jitter_is_other_work)
{
    static const char *const others[] = {"{\"rounds\": [5, 5, 5], \"contract\": \"mine/it\"}",
                                         "{\"rounds\": [5, 5, 5], \"jitter_percent\": 10}"};
    add_result("custom", "ridl/shm", "spin", "{\"rounds\": [5, 5, 5]}");
    save("old.json");
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        add_result("custom", "ridl/shm", "spin", others[i]);
        save("new.json");
        expect_run(COMPARE, 1, "Not in the old run: 1");
    }
}

Test(outputs, a_transport_that_no_longer_runs_is_a_regression_and_a_missing_peer_is_not)
{
    static const char *const gone[] = {"zeromq", "ridl/iceoryx"};
    for (int i = 0; i < 2; i++) {
        add_result("s", gone[i], "spin", "{}");
        save_run("old.json", (struct run){.near = 100});
        report = json_pack("{s[] s[] s[{ss ss}]}", "scenarios", "results", "skipped", "scenario",
                           "s", "subject", gone[i]);
        save_run("new.json", (struct run){.near = 100});
        expect_run(COMPARE, i, i ? "REGRESSION: it is skipped" : "skipped");
    }
}

Test(outputs, a_wrong_file_is_refused_before_the_run)
{
    static const char *const cases[][2] = {
        {BENCH "--compare old.json", "cannot read old.json"},
        {BENCH "--compare .", "Is a directory"},
        {BENCH "--compare /dev/null", "not valid JSON"},
        {BENCH "--html absent/page.html", "cannot write absent/page.html"},
        {BENCH "--charts /dev/null", "Not a directory"},
        {BENCH "--json new.json --html new.json", "would overwrite"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_run(cases[i][0], 1, cases[i][1]);
        cr_expect_null(strstr(output, "setting up"));
    }
    json_t *other = json_pack("{si}", "results", 1);
    json_dump_file(other, "old.json", 0);
    json_decref(other);
    expect_run(BENCH "--compare old.json", 1, "not a report");
    expect_run(BENCH "--from old.json --html ./old.json", 1, "would overwrite");
    expect_run(BENCH "--from old.json", 2, "--from needs");
    expect_run(BENCH "--from old.json --html page.html --quick", 2, "--from runs nothing");
}

Test(outputs, a_report_with_a_byte_order_mark_is_read)
{
    save_run("old.json", (struct run){.near = 100});
    save_run("new.json", (struct run){.near = 100});
    expect_run("sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' old.json", 0, "");
    expect_run(COMPARE, 0, "0 of 1 compared");
}

Test(outputs, each_kind_of_result_gets_its_chart)
{
    add_result("tight", "a", "spin",
               "{\"measures\": \"half_trip\", \"p50_ns\": 9, \"curve\": [[50, 9], [99, 20]]}");
    add_result("sweep", "a", "small", "{\"bytes\": 4096, \"p50_ns\": 100}");
    add_result("sweep", "a", "large", "{\"bytes\": 65536, \"p50_ns\": 100}");
    add_result("fan", "a", "1", "{\"readers\": 1, \"p50_ns\": 100, \"wait\": \"sleep\"}");
    add_result("fan", "a", "4", "{\"readers\": 4, \"p50_ns\": 200, \"wait\": \"sleep\"}");
    add_result("flood", "a", "spin", "{\"msgs_per_s\": 2.5e6}");
    add_result("paced", "a", "sleep", "{\"transport_cpu_percent\": 3, \"wait\": \"sleep\"}");
    add_result("nothing", "a", "spin", "{\"p50_ns\": 0, \"curve\": [[50, -1]]}");
    save("new.json");
    expect_run(BENCH "--from new.json --charts charts --html page.html", 0, "");
    expect_run("env LC_ALL=C ls charts", 0, "");
    cr_expect_str_eq(output,
                     "fan-readers-sleep.svg\nflood-rate.svg\npaced-cpu.svg\n"
                     "sweep-size-spin.svg\ntight-latency.svg\ntight-percentiles-spin.svg\n");
    expect_run("grep -c '<svg' page.html", 0, "6");
    expect_run("cat charts/flood-rate.svg", 0, ">2.5 M/s<");
    expect_run("grep -E '<script|src=|url\\(|href=.[^#]|nan|inf\\b' page.html", 1, "");
}

Test(outputs, equal_ratios_are_equal_steps_on_a_logarithmic_axis)
{
    add_result("s", "a", "spin", "{\"p50_ns\": 100}");
    add_result("s", "b", "spin", "{\"p50_ns\": 1000}");
    add_result("s", "c", "spin", "{\"p50_ns\": 10000}");
    save("new.json");
    expect_run(BENCH "--from new.json --charts charts", 0, "");
    expect_run("cat charts/s-latency.svg", 0, "");
    double a = attribute("cx='", 0), b = attribute("cx='", 1), c = attribute("cx='", 2);
    cr_expect_gt(b - a, 100);
    cr_expect_lt(fabs((c - b) - (b - a)), 0.3);
    char tick[80];
    snprintf(tick, sizeof tick, "<path d='M%g 72V", b);
    const char *line = strstr(output, tick);
    cr_assert_not_null(line, "no tick at %g in: %s", b, output);
    cr_expect_eq(strstr(line, ">1 us</text>\n") + strlen(">1 us</text>"), strchr(line, '\n'));
}

Test(outputs, a_users_text_stays_text)
{
    static const char text[] = "../<b x='\"'>&\x1b]é";
    add_result(text, text, text,
               "{\"p50_ns\": 5, \"measures\": \"latency\", \"curve\": [[50, 5]]}");
    json_t *texts = json_object();
    static const char *const keys[] = {"scenario", "subject", "name",     "version",     "build",
                                       "settings", "reason",  "what",     "limit",       "measured",
                                       "cpu",      "kernel",  "governor", "fifo_refused"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        json_object_set_new(texts, keys[i], json_string(text));
    json_object_update_new(report, json_pack("{s[O] s[O] s[O] so}", "subjects", texts, "skipped",
                                             texts, "targets", texts, "machine", texts));
    save("new.json");
    expect_run(BENCH "--from new.json --compare new.json --html page.html --charts charts", 1,
               "&?]é");
    cr_expect_null(strchr(output, '\x1b'));
    expect_run("cat page.html charts/*", 0, "../&#60;b x=&#39;&#34;&#39;&#62;&#38; ]é");
    cr_expect(!strstr(output, "<b x") && !strchr(output, '\x1b'), "%s", output);
}

Test(outputs, a_real_run_gives_a_page_and_can_be_compared_with_itself)
{
    need_two_cpus();
    expect_run(BENCH "--rounds 3 --scenario pose-throughput --transport shm --json old.json "
                     "--html page.html",
               0, "");
    expect_run("cat page.html", 0, "<figure id='pose-throughput-rate'>");
    cr_expect(strstr(output, "from 3 rounds"));
    start(BENCH "--from old.json --compare old.json");
    finish();
    cr_expect(strstr(output, "Regressions: 0 of") && strstr(output, "ridl/shm"), "%s", output);
}
