#include "bench/harness/stage.h"

#include "bench/harness/process.h"
#include "bench/report/units.h"
#include "bench/subjects/payload.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A paced rehearsal sends this much faster, for this long: often enough to use every buffer. */
    HASTE = 32,
    SLOWEST_HASTE_NS = 1000000,
    REHEARSAL_NS = 40000000,
    REHEARSAL_BYTES = 64 << 20,
    SPARE_BUFFERS = 8 /* a guess at what a transport keeps beside its queues */
};

/* Of this host or worker. */
static struct stage *stage;
static struct stream streams[MAX_SHAPES * MAX_ROLES];
static size_t stream_count;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noreturn, format(printf, 2, 0))) static void
give_up(enum verdict verdict, const char *format, va_list arguments)
{
    enum verdict none = VERDICT_NONE;
    if (atomic_compare_exchange_strong(&stage->verdict, &none, VERDICT_BEING_WRITTEN)) {
        vsnprintf(stage->reason, sizeof stage->reason, format, arguments);
        stage->verdict = verdict;
    }
    /* An exit ends the whole team, so whoever came first gets a moment to finish the reason. */
    for (int waited = 0; stage->verdict == VERDICT_BEING_WRITTEN && waited < 1000; waited++)
        usleep(1000);
    _exit(EXIT_FAILURE);
}

void subject_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    give_up(VERDICT_FAILED, format, arguments);
}

void subject_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    give_up(VERDICT_SKIPPED, format, arguments);
}

static const struct traffic *traffic_of(const struct shape *shape, const struct role *role)
{
    return role && role->traffic ? role->traffic : &shape->traffic;
}

/* How many messages of this role there are to each of the shape's. */
static double frequency_of(const struct shape *shape, const struct role *role)
{
    if (!role || !role->traffic)
        return 1;
    return (double)shape->traffic.period_ns / (double)role->traffic->period_ns;
}

struct stream stage_stream(const struct scenario *scenario, const struct shape *shape,
                           const struct role *role)
{
    static const char *const encodings[] = {[1] = "mono8", [3] = "rgb8", [4] = "32FC1"};
    const struct traffic *traffic = traffic_of(shape, role);
    struct stream stream = {
        .kind = traffic->kind,
        .wait = shape->wait,
        .readers = shape_readers(shape),
        .bytes = POSE_BYTES,
        .depth = is_call(traffic->kind) ? 0 : scenario->depth,
        .lossless = scenario->lossless,
        .paced = scenario->paced,
        .contract = scenario->contract,
    };
    while (stream.depth && stream.depth < scenario->depth * frequency_of(shape, role))
        stream.depth *= 2;
    if (stream.kind == MESSAGE_FRAME) {
        uint32_t pixel_bytes = traffic->pixel_bytes ? traffic->pixel_bytes : PIXEL_BYTES;
        stream.width = traffic->width;
        stream.height = traffic->height;
        stream.step = traffic->width * pixel_bytes;
        stream.bytes = (size_t)stream.step * stream.height;
        stream.whole = scenario->whole;
        snprintf(stream.encoding, sizeof stream.encoding, "%s", encodings[pixel_bytes]);
    }
    if (stream.contract)
        stream.bytes = scenario->contract_bytes;
    return stream;
}

/* Lists the stream if it is new. */
static const struct stream *find_stream(const char *name, size_t shape, const struct role *role)
{
    struct stream wanted = stage_stream(stage->scenario, stage->shapes[shape], role);
    snprintf(wanted.name, sizeof wanted.name, "%s-%zu", name, shape);
    for (size_t i = 0; i < stream_count; i++)
        if (strcmp(streams[i].name, wanted.name) == 0)
            return &streams[i];
    streams[stream_count] = wanted;
    return &streams[stream_count++];
}

/* Finds the streams of a player's ends; an end that it does not have gets none. */
static struct ends find_ends(const struct player *player, size_t shape)
{
    const struct role *role = player->role;
    bool calls = is_call(traffic_of(stage->shapes[shape], role)->kind);
    const char *out = calls ? role->calls : role->sends;
    const char *in = calls ? role->serves : role->receives;
    struct ends ends = {.reader.index = player->reader};
    if (plays_in(player, stage->shapes[shape])) {
        ends.writer.stream = out ? find_stream(out, shape, role) : NULL;
        ends.reader.stream = in ? find_stream(in, shape, role) : NULL;
    }
    return ends;
}

static bool carries(const struct stream *stream, bool calls)
{
    return stream && is_call(stream->kind) == calls;
}

static void provide(struct ends *ends)
{
    if (carries(ends->writer.stream, false))
        stage->subject->open_writer(&ends->writer);
    if (carries(ends->reader.stream, true))
        stage->subject->open_server(&ends->reader);
}

static void connect_to_provider(struct ends *ends)
{
    if (carries(ends->reader.stream, false))
        stage->subject->open_reader(&ends->reader);
    if (carries(ends->writer.stream, true))
        stage->subject->open_client(&ends->writer);
}

static void await_readers(struct ends *ends)
{
    if (carries(ends->writer.stream, false) && stage->subject->await_readers)
        stage->subject->await_readers(&ends->writer);
}

static void for_each_shape(struct ends ends[], void (*step)(struct ends *ends))
{
    pthread_mutex_lock(&opening);
    for (size_t shape = 0; shape < stage->shape_count; shape++)
        step(&ends[shape]);
    pthread_mutex_unlock(&opening);
}

static void open_ends(const struct player *player, struct track *track, struct ends ends[])
{
    for (size_t shape = 0; shape < stage->shape_count; shape++)
        ends[shape] = find_ends(player, shape);
    track->opening = now_ns();
    for_each_shape(ends, provide);
    pthread_barrier_wait(&stage->everyone);
    track->connecting = now_ns();
    for_each_shape(ends, connect_to_provider);
    track->connected = now_ns();
    pthread_barrier_wait(&stage->everyone);
    for_each_shape(ends, await_readers);
}

static void hurry(struct turn *turn, size_t bytes)
{
    turn->period_ns = turn->period_ns / HASTE + 1;
    if (turn->period_ns > SLOWEST_HASTE_NS)
        turn->period_ns = SLOWEST_HASTE_NS;
    int64_t count = REHEARSAL_NS / turn->period_ns;
    if ((size_t)count * bytes > REHEARSAL_BYTES)
        count = 1 + (int64_t)(REHEARSAL_BYTES / bytes);
    turn->count = count < MAX_SAMPLES ? (unsigned)count : MAX_SAMPLES;
    turn->jitter_ns = 0;
}

static struct turn plan_turn(const struct role *role, struct track *track)
{
    const struct scenario *scenario = stage->scenario;
    const struct shape *shape = stage->shapes[stage->shape];
    double frequency = frequency_of(shape, role);
    struct turn turn = {
        .warm_up = (unsigned)(scenario->warm_up * frequency),
        .count = (unsigned)(scenario->count * frequency),
        .period_ns = traffic_of(shape, role)->period_ns,
        .crowded = role->each_reader && shape_readers(shape) >= stage->machine->cpu_count,
        .loaded = stage->machine->load > 0,
        .record = &stage->record,
        .track = track,
    };
    turn.jitter_ns = turn.period_ns * shape->jitter_percent / 100;
    if (stage->rehearsal && turn.period_ns)
        hurry(&turn, stage_stream(scenario, shape, role).bytes);
    track->count = scenario->paced ? turn.count : 0;
    memset(track->marks, 0, track->count * sizeof *track->marks);
    return turn;
}

static void play(struct player *player, struct track *track, struct ends *ends)
{
    struct ends before = *ends;
    struct turn turn = plan_turn(player->role, track);
    /* The first to be woken sleeps again, and so lets the harness wake the rest and sleep. */
    pthread_barrier_wait(&stage->together[stage->shape]);
    turn.began = usage_own_clocks();
    int64_t limit_ns = stage->scenario->turn_ms * INT64_C(1000000);
    turn.warm_by = turn.began.wall_ns + limit_ns / 4;
    turn.deadline = turn.began.wall_ns + limit_ns;
    player->role->play(ends, &turn);
    spent_add(&player->played, turn.began, usage_own_clocks());
    if (player->role->forwards)
        return;
    uint64_t lost = ends->lost - before.lost;
    stage->lost += lost;
    stage->received += ends->received - before.received - lost;
}

/* Only the last player wakes the harness, which would otherwise disturb those still measuring. */
static void report_done(void)
{
    if (--stage->playing == 0 && write(stage->done, "", 1) != 1)
        _exit(EXIT_FAILURE);
}

__attribute__((noreturn)) static void *work(void *argument)
{
    struct player *player = argument;
    struct track *track = &stage->record.tracks[player - stage->players];
    struct ends ends[MAX_SHAPES] = {0};
    player->process = getpid();
    player->thread = gettid();
    open_ends(player, track, ends);
    for (;;) {
        report_done();
        while (sem_wait(&player->go) != 0) {
        }
        play(player, track, &ends[stage->shape]);
    }
}

static void start_worker(struct player *first)
{
    char name[16];
    snprintf(name, sizeof name, "bench-%s", first->role->name);
    if (process_fork(name, SIGKILL) != 0)
        return;
    const struct player *end = stage->players + stage->player_count;
    for (struct player *other = first + 1; other < end && other->role->joins; other++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, work, other) != 0)
            subject_fail("cannot start a thread");
    }
    work(first);
}

static int by_size(const void *left, const void *right)
{
    const struct stream *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void require_able(const struct subject *subject, const struct stream *stream)
{
    if (stream->contract && !subject->contracts)
        subject_skip("it cannot carry a contract; --size alone runs on every subject");
    if (is_call(stream->kind) && !subject->open_server)
        subject_skip("its adapter has no calls");
    if (stream->kind == MESSAGE_COMMAND && !subject->commands)
        subject_skip("its adapter has no commands");
}

/* Running out would end more than this run. */
static void require_memory(void)
{
    double needed = 0;
    for (const struct stream *stream = streams; stream < streams + stream_count; stream++)
        needed += (double)stream->bytes * (SPARE_BUFFERS + stream->depth * (1 + stream->readers));
    char kibibytes[32];
    if (!read_field("/proc/meminfo", "MemAvailable", kibibytes, sizeof kibibytes))
        return;
    double available = strtod(kibibytes, NULL) * 1024;
    if (needed > available)
        subject_skip("it may need %s, and %s is available; run fewer subjects or waits",
                     bytes_cell(needed).text, bytes_cell(available).text);
}

void stage_host(struct stage *own, const char *folder)
{
    stage = own;
    if (stage->subject->missing)
        subject_skip("%s", stage->subject->missing);
    for (size_t shape = 0; shape < stage->shape_count; shape++)
        for (size_t i = 0; i < stage->player_count; i++)
            find_ends(&stage->players[i], shape);
    qsort(streams, stream_count, sizeof *streams, by_size);
    for (size_t i = 0; i < stream_count; i++)
        require_able(stage->subject, &streams[i]);
    if (!stage->subject->bare)
        require_memory();
    stage->subject->prepare(stage->subject, streams, stream_count, folder);

    for (size_t i = 0; i < stage->player_count; i++)
        if (!stage->players[i].role->joins)
            start_worker(&stage->players[i]);

    int status = 0;
    pid_t ended = wait(&status);
    const char *name = "daemon";
    for (size_t i = 0; i < stage->player_count; i++)
        if (stage->players[i].process == ended)
            name = stage->players[i].role->name;
    if (WIFSIGNALED(status))
        subject_fail("its %s process died: %s", name, strsignal(WTERMSIG(status)));
    subject_fail("its %s process exited with status %d", name, WEXITSTATUS(status));
}
