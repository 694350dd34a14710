#include "bench/harness/stage.h"

#include "bench/harness/process.h"
#include "bench/subjects/payload.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of this host or worker. */
static struct stage *stage;
static struct stream streams[MAX_SHAPES * MAX_ROLES];
static size_t stream_count;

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

struct stream stage_stream(const struct scenario *scenario, const char *name, size_t size)
{
    struct shape shape = scenario->shapes[size];
    struct stream stream = {
        .kind = shape.kind,
        .wait = WAIT_SPIN,
        .readers = 1,
        .encoding = "32FC1",
        .step = shape.width * PIXEL_BYTES,
        .width = shape.width,
        .height = shape.height,
        .bytes = shape.kind == MESSAGE_FRAME ? (size_t)shape.width * shape.height * PIXEL_BYTES
                                             : POSE_BYTES,
        .depth = is_call(shape.kind) ? 0 : scenario->depth,
        .lossless = scenario->lossless,
    };
    snprintf(stream.name, sizeof stream.name, "%s-%zu", name, size);
    return stream;
}

/* Lists the stream if it is new. */
static const struct stream *find_stream(const char *name, size_t size)
{
    struct stream wanted = stage_stream(stage->scenario, name, size);
    for (size_t i = 0; i < stream_count; i++)
        if (strcmp(streams[i].name, wanted.name) == 0)
            return &streams[i];
    streams[stream_count] = wanted;
    return &streams[stream_count++];
}

/* Finds the streams of a role's ends; an end that it does not have gets none. */
static struct ends find_ends(const struct role *role, size_t size)
{
    bool calls = is_call(stage->scenario->shapes[size].kind);
    const char *out = calls ? role->calls : role->sends;
    const char *in = calls ? role->serves : role->receives;
    struct ends ends = {0};
    ends.writer.stream = out ? find_stream(out, size) : NULL;
    ends.reader.stream = in ? find_stream(in, size) : NULL;
    return ends;
}

static void open_providing_end(struct ends *ends)
{
    if (ends->writer.stream && !is_call(ends->writer.stream->kind))
        stage->subject->open_writer(&ends->writer);
    if (ends->reader.stream && is_call(ends->reader.stream->kind))
        stage->subject->open_server(&ends->reader);
}

static void open_connecting_end(struct ends *ends)
{
    if (ends->reader.stream && !is_call(ends->reader.stream->kind))
        stage->subject->open_reader(&ends->reader);
    if (ends->writer.stream && is_call(ends->writer.stream->kind))
        stage->subject->open_client(&ends->writer);
}

static void open_ends(const struct role *role, struct ends ends[])
{
    for (size_t size = 0; size < stage->shape_count; size++) {
        ends[size] = find_ends(role, size);
        open_providing_end(&ends[size]);
    }
    pthread_barrier_wait(&stage->together);
    for (size_t size = 0; size < stage->shape_count; size++)
        open_connecting_end(&ends[size]);
    pthread_barrier_wait(&stage->together);
    for (size_t size = 0; stage->subject->await_readers && size < stage->shape_count; size++)
        if (ends[size].writer.stream && !is_call(ends[size].writer.stream->kind))
            stage->subject->await_readers(&ends[size].writer);
}

static void play(const struct role *role, struct ends *ends, struct spent *played)
{
    struct ends before = *ends;
    struct spent start = usage_own_clocks();
    role->play(ends, &(struct turn){.warm_up = stage->scenario->warm_up,
                                    .count = stage->scenario->count,
                                    .deadline = start.wall_ns + TURN_LIMIT_NS,
                                    .record = &stage->record});
    struct spent end = usage_own_clocks();
    played->cpu_ns += end.cpu_ns - start.cpu_ns;
    played->wall_ns += end.wall_ns - start.wall_ns;
    uint64_t lost = ends->lost - before.lost;
    stage->lost += lost;
    stage->received += ends->received - before.received - lost;
}

/* Only the last worker wakes the harness, which would otherwise disturb those still measuring. */
static void report_done(void)
{
    if (++stage->finished % stage->role_count == 0 && write(stage->done, "", 1) != 1)
        _exit(EXIT_FAILURE);
}

__attribute__((noreturn)) static void work(size_t index)
{
    const struct role *role = &stage->scenario->roles[index];
    struct ends ends[MAX_SHAPES] = {0};
    stage->workers[index] = getpid();
    open_ends(role, ends);
    for (;;) {
        report_done();
        while (sem_wait(&stage->go[index]) != 0) {
        }
        /* The first to be woken sleeps again, and so lets the harness wake the rest and sleep. */
        pthread_barrier_wait(&stage->together);
        play(role, &ends[stage->size], &stage->played[index]);
    }
}

void stage_host(struct stage *own, const char *folder)
{
    stage = own;
    const struct role *roles = stage->scenario->roles;
    for (size_t size = 0; size < stage->shape_count; size++)
        for (size_t i = 0; i < stage->role_count; i++)
            find_ends(&roles[i], size);
    if (stage->subject->missing)
        subject_skip("%s", stage->subject->missing);
    for (size_t i = 0; i < stream_count; i++) {
        if (is_call(streams[i].kind) && !stage->subject->open_server)
            subject_skip("its adapter has no calls");
        if (streams[i].kind == MESSAGE_COMMAND && !stage->subject->commands)
            subject_skip("its adapter has no commands");
    }
    stage->subject->prepare(stage->subject, streams, stream_count, folder);

    for (size_t i = 0; i < stage->role_count; i++) {
        char name[16];
        snprintf(name, sizeof name, "bench-%s", roles[i].name);
        if (process_fork(name, SIGKILL) == 0)
            work(i);
    }

    int status = 0;
    pid_t ended = wait(&status);
    const char *name = "daemon";
    for (size_t i = 0; i < stage->role_count; i++)
        if (stage->workers[i] == ended)
            name = roles[i].name;
    if (WIFSIGNALED(status))
        subject_fail("its %s process died: %s", name, strsignal(WTERMSIG(status)));
    subject_fail("its %s process exited with status %d", name, WEXITSTATUS(status));
}
