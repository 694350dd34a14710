/* Rate and jitter come from publish times, so that this program's own pace does not show. */
#include "tools/ridl/figures.h"
#include "tools/ridl/look/follow.h"
#include "tools/ridl/subcommand.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

#define PROBE_PAUSE RIDL_MS(10)
#define PROBE_RETRY RIDL_MS(1000)

enum {
    OPTION_JSON = 256,
    OPTION_INTERVAL,
    OPTION_DURATION,
    KEPT_LATENCIES = 1 << 16,
    SAMPLES_BETWEEN_LOOKS = 256
};

struct tally {
    uint64_t taken, lost, bytes;
    uint64_t steps; /* samples published in `span` */
    int64_t span;
    double gaps, mean_gap, squared_deviations; /* between neighbours that were both taken */
    size_t first_latency;
};

struct hz {
    struct follower follower;
    bool is_json;
    int64_t interval, duration, start, end, next_report, last_publish;
    struct tally window, total;

    /* Shared with the thread that probes. */
    atomic_bool is_over;
    atomic_size_t latency_count;
    _Atomic int64_t latencies[KEPT_LATENCIES];
};

static const struct argp_option options[] = {
    {"interval", OPTION_INTERVAL, "TIME", 0, "Report every TIME (default: 1 second)", 0},
    {"duration", OPTION_DURATION, "TIME", 0, "End after TIME", 0},
    {"json", OPTION_JSON, NULL, 0, "Print one JSON object a line", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct hz *hz = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &hz->follower;
    else if (key == OPTION_JSON)
        hz->is_json = true;
    else if (key == OPTION_INTERVAL)
        hz->interval = MAX(RIDL_MS(1), parse_duration("--interval", argument));
    else if (key == OPTION_DURATION)
        hz->duration = parse_duration("--duration", argument);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[NODE:]CONTRACT",
    .doc = "Measure a stream's rate, jitter, bandwidth, latency and loss.\v"
           "Samples are all that were published, counted exactly; those that this reader missed "
           "are also counted as lost. Jitter is the standard deviation of the time between "
           "samples. Latency is from publishing to a sleeping reader, for up to 100 samples a "
           "second. The last line has the totals.",
    .children = (const struct argp_child[]){{.argp = &follower_grammar}, {0}},
};

static ridl_status probe_once(struct hz *hz, ridl_subscriber *probe)
{
    const void *message;
    ridl_status status = ridl_take(probe, 0, &message);
    if (status == RIDL_OK)
        ridl_release(probe, message);
    else if (status != RIDL_TIMEOUT)
        return status;
    int64_t asked = ridl_monotonic_ns();
    if ((status = ridl_take(probe, STOP_INTERVAL, &message)) != RIDL_OK)
        return status;
    int64_t now = ridl_monotonic_ns(), published = ridl_info(probe, message).publish_time;
    if (published >= asked) {
        hz->latencies[hz->latency_count % KEPT_LATENCIES] = now - published;
        hz->latency_count++;
    }
    return ridl_release(probe, message);
}

/* A second reader, which sleeps as real ones do. Waking it costs the publisher a system call, so it
 * waits for a sample only now and then. A publisher may have room for just one observer, so it
 * comes after the one that counts. */
static void *probe_latency(void *user)
{
    struct hz *hz = user;
    ridl_subscriber_options sleeper = {.latest_only = true, .wait = RIDL_WAIT_SLEEP};
    ridl_subscriber *probe = NULL;
    int64_t retry = 0;
    while (!hz->is_over) {
        ridl_status status = RIDL_OK;
        if (probe)
            status = probe_once(hz, probe);
        else if (ridl_peer_count(hz->follower.subscriber) > 0 && ridl_monotonic_ns() >= retry)
            status = follower_connect(&hz->follower, sleeper, &probe);
        if (status == RIDL_LIMIT) {
            if (!retry)
                say("latency is not measured: %s", ridl_last_error());
            retry = deadline_in(PROBE_RETRY);
        }
        if (status != RIDL_OK && status != RIDL_TIMEOUT) {
            ridl_close(probe);
            probe = NULL;
        }
        if (status != RIDL_TIMEOUT && !sleep_until(deadline_in(PROBE_PAUSE)))
            break;
    }
    ridl_close(probe);
    return NULL;
}

static void add_sample(struct tally *tally, uint64_t lost, size_t size, const int64_t *gap)
{
    tally->taken++;
    tally->lost += lost;
    tally->bytes += size;
    if (!gap)
        return;
    tally->steps += lost + 1;
    tally->span += *gap;
    if (lost == 0) { /* Welford's method */
        double deviation = (double)*gap - tally->mean_gap;
        tally->mean_gap += deviation / ++tally->gaps;
        tally->squared_deviations += deviation * ((double)*gap - tally->mean_gap);
    }
}

static void count_sample(struct hz *hz, const void *message)
{
    ridl_observation seen = {0};
    ridl_sample_info info = ridl_info(hz->follower.subscriber, message);
    ridl_observed(hz->follower.subscriber, message, &seen);
    ridl_release(hz->follower.subscriber, message);
    if (info.publish_time < hz->start) /* history */
        return;
    /* An input stream's writers are taken in turn, so its times may go back. */
    int64_t gap = MAX(0, info.publish_time - hz->last_publish);
    add_sample(&hz->window, info.lost, seen.size, hz->last_publish ? &gap : NULL);
    add_sample(&hz->total, info.lost, seen.size, hz->last_publish ? &gap : NULL);
    hz->last_publish = MAX(hz->last_publish, info.publish_time);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* NAN if there are none. */
static void find_latencies(struct hz *hz, size_t first, double *p50, double *p99, double *most)
{
    size_t end = hz->latency_count, count = MIN(end - first, KEPT_LATENCIES);
    int64_t *sorted = need_memory(calloc(count + 1, sizeof *sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = hz->latencies[(end - 1 - i) % KEPT_LATENCIES];
    qsort(sorted, count, sizeof *sorted, compare_times);
    size_t middle = count / 2, high = count * 99 / 100;
    *p50 = count ? (double)sorted[middle] : NAN;
    *p99 = count ? (double)sorted[high] : NAN;
    *most = count ? (double)sorted[count - 1] : NAN;
    free(sorted);
}

static const struct column {
    const char *key, *heading;
    const char *unit; /* NULL: nanoseconds */
} columns[] = {
    {"rate_hz", "rate", "Hz"},           {"jitter_ns", "jitter", NULL},
    {"bytes_per_s", "bandwidth", "B/s"}, {"latency_p50_ns", "latency p50", NULL},
    {"latency_p99_ns", "p99", NULL},     {"latency_max_ns", "max", NULL},
};

static void print_heading(void)
{
    printf("%10s %7s", "samples", "lost");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        printf(" %11s", columns[i].heading);
    putchar('\n');
}

static void report(struct hz *hz, const struct tally *tally)
{
    bool is_total = tally == &hz->total;
    double rate = tally->span > 0 ? (double)tally->steps * 1e9 / (double)tally->span : NAN;
    double values[COUNT_OF(columns)] = {
        rate, tally->gaps > 1 ? sqrt(tally->squared_deviations / (tally->gaps - 1)) : NAN,
        tally->taken ? rate * (double)tally->bytes / (double)tally->taken : NAN};
    find_latencies(hz, tally->first_latency, &values[3], &values[4], &values[5]);
    if (hz->is_json)
        printf("{\"total\":%s,\"samples\":%" PRIu64 ",\"lost\":%" PRIu64,
               is_total ? "true" : "false", tally->taken + tally->lost, tally->lost);
    else
        printf("%s%10" PRIu64 " %7" PRIu64, is_total ? "in all:\n" : "", tally->taken + tally->lost,
               tally->lost);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (hz->is_json)
            printf(isnan(values[i]) ? ",\"%s\":null" : ",\"%s\":%.3f", columns[i].key, values[i]);
        else
            printf(" %11s", columns[i].unit ? figure_in(columns[i].unit, values[i]).text
                                            : figure_of_time(values[i]).text);
    }
    puts(hz->is_json ? "}" : "");
    hz->follower.failed |= fflush(stdout) != 0 && !should_stop();
}

static bool wants_more(const struct hz *hz)
{
    return !hz->follower.most || hz->total.taken + hz->total.lost < hz->follower.most;
}

static void measure(struct hz *hz)
{
    struct follower *follower = &hz->follower;
    pthread_t prober;
    hz->is_over = false;
    if (pthread_create(&prober, NULL, probe_latency, hz) != 0) {
        follower->failed = complain("cannot start a thread");
        return;
    }
    for (int64_t now = ridl_monotonic_ns();
         follower_is_on(follower) && now < hz->end && wants_more(hz);) {
        int64_t until = MIN(hz->end, hz->next_report);
        const void *message;
        for (int i = 0; i < SAMPLES_BETWEEN_LOOKS && wants_more(hz) &&
                        (message = follower_take(follower, i ? 0 : until));
             i++)
            count_sample(hz, message);
        if ((now = ridl_monotonic_ns()) >= hz->next_report) {
            report(hz, &hz->window);
            hz->window = (struct tally){.first_latency = hz->latency_count};
            hz->next_report += ((now - hz->next_report) / hz->interval + 1) * hz->interval;
        }
    }
    hz->is_over = true;
    pthread_join(prober, NULL);
}

static int run(int argc, char **argv)
{
    static struct hz hz;
    hz.interval = RIDL_MS(1000);
    hz.duration = RIDL_FOREVER;
    struct follower *follower = &hz.follower;
    parse_arguments(&grammar, argc, argv, &hz);
    hz.start = ridl_monotonic_ns();
    if (!follower_open(follower, STREAM_KINDS))
        return follower_close(follower);

    hz.end = deadline_in(hz.duration);
    hz.next_report = deadline_in(hz.interval);
    if (!hz.is_json)
        print_heading();
    do
        measure(&hz);
    while (follower_renew(follower));
    report(&hz, &hz.total);
    return follower_close(follower);
}

const struct subcommand hz_command = {"hz", "Measure a stream's rate, latency and loss", &grammar,
                                      STREAM_KINDS, run};
