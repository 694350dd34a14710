#include "bench/scenarios/paced.h"

#include "bench/harness/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum {
    START_NS = 1000000, /* for the readers to begin waiting */
    MOST_EARLY_NS = 1000000,
    /* A busy CPU wakes quickly, and a sender that used up its share of it would be held back. */
    LOADED_EARLY_NS = 30000,
    CLOCK_EARLY_NS = 10000 /* the CPU clock is a system call, to be over well before a send */
};

static void sleep_until(int64_t time)
{
    const struct timespec until = {time / 1000000000, time % 1000000000};
    while (now_ns() < time &&
           clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {
    }
}

static int64_t spin_until(int64_t time)
{
    int64_t now;
    while ((now = now_ns()) < time) {
    }
    return now;
}

/* Gives the time at its end. Its CPU is not the transport's. */
static int64_t pace(int64_t due, int64_t early_ns)
{
    int64_t cpu_ns = thread_cpu_ns();
    sleep_until(due - early_ns);
    spin_until(due - CLOCK_EARLY_NS);
    cpu_ns = thread_cpu_ns() - cpu_ns;
    int64_t left_ns = due - now_ns();
    usage_excuse(cpu_ns + (left_ns > 0 ? left_ns : 0));
    return spin_until(due);
}

static void send_on_schedule(struct ends *ends, struct turn *turn, int64_t start, int64_t early_ns)
{
    /* Every subject gets the same jitter. */
    unsigned short seed[3] = {1, (unsigned short)ends->sent, (unsigned short)(ends->sent >> 16)};
    unsigned total = turn->warm_up + turn->count;
    prctl(PR_SET_TIMERSLACK, 1);
    for (unsigned i = 0; i < total; i++) {
        if (i == turn->warm_up)
            turn->began = usage_own_clocks();
        int64_t jitter_ns = (int64_t)(erand48(seed) * 2 * (double)turn->jitter_ns);
        int64_t due = turn->period_ns ? start + i * turn->period_ns + jitter_ns : now_ns();
        int64_t began = turn->period_ns ? pace(due, early_ns) : due;
        send_next(ends, i + 1 == total);
        int64_t sent = now_ns();
        int64_t drawing_ns = pixel_span.end > began ? pixel_span.end - began : 0;
        if (i >= turn->warm_up)
            turn->track->marks[i - turn->warm_up] = (struct mark){due, due + drawing_ns, sent};
    }
}

void paced_source(struct ends *ends, struct turn *turn)
{
    int64_t early_ns = turn->period_ns / 4,
            most_ns = turn->loaded ? LOADED_EARLY_NS : MOST_EARLY_NS;
    send_on_schedule(ends, turn, now_ns() + START_NS, early_ns < most_ns ? early_ns : most_ns);
}

/* Threads of one process start a millisecond apart, or each would wait for the others' pixels. */
void paced_sleepy_source(struct ends *ends, struct turn *turn)
{
    int64_t place = turn->track - turn->record->tracks;
    send_on_schedule(ends, turn, now_ns() + (1 + place) * START_NS, 0);
}

static struct mark receive_marked(struct ends *ends)
{
    pixel_span.start = 0;
    bool last = receive_next(ends);
    int64_t now = now_ns();
    struct mark mark = {.in = now, .out = now};
    if (pixel_span.start)
        mark = (struct mark){.in = pixel_span.start, .out = pixel_span.end};
    if (ends->writer.stream) {
        ends->sent = ends->received - 1;
        send_next(ends, last);
        if (pixel_span.end > now)
            mark.out = pixel_span.end;
    }
    return mark;
}

void paced_reader(struct ends *ends, struct turn *turn)
{
    uint64_t warm = ends->received + turn->warm_up, end = warm + turn->count;
    bool yields = turn->crowded && ends->reader.stream->wait == WAIT_SPIN;
    while (ends->received < end) {
        struct mark mark = receive_marked(ends);
        if (ends->received > end)
            subject_fail("a message arrived that was never sent");
        if (ends->received > warm)
            turn->track->marks[ends->received - warm - 1] = mark;
        else
            turn->began = usage_own_clocks();
        /* The others then get this message at once, and not after a time slice each. */
        if (yields)
            sched_yield();
    }
}

static bool is_named(const char *name, const char *wanted)
{
    return name && strcmp(name, wanted) == 0;
}

static const struct track *sender_of(const struct record *record, const char *stream)
{
    const struct track *track = record->tracks;
    while (!is_named(track->role->sends, stream))
        track++;
    return track;
}

/* Follows each message back from each reader to its source. */
static void tally_paths(const struct record *record, const char *stream, bool whole,
                        struct samples *samples)
{
    for (size_t t = 0; t < MAX_PLAYERS && record->tracks[t].role; t++) {
        const struct track *reader = &record->tracks[t];
        for (size_t i = 0; is_named(reader->role->receives, stream) && i < reader->count; i++) {
            if (!reader->marks[i].in)
                continue;
            const struct track *at = reader;
            int64_t hand_off = 0;
            while (at->role->receives) {
                hand_off += at->marks[i].in;
                at = sender_of(record, at->role->receives);
                hand_off -= at->marks[i].out;
            }
            samples_add(samples,
                        (double)(whole ? reader->marks[i].out - at->marks[i].in : hand_off));
        }
    }
}

void tally_hand_off(const struct record *record, const char *stream, struct samples *samples)
{
    tally_paths(record, stream, false, samples);
}

void tally_whole(const struct record *record, const char *stream, struct samples *samples)
{
    tally_paths(record, stream, true, samples);
}

void tally_send(const struct record *record, const char *stream, struct samples *samples)
{
    const struct track *source = sender_of(record, stream);
    for (size_t i = 0; i < source->count; i++)
        samples_add(samples, (double)(source->marks[i].sent - source->marks[i].in));
}
