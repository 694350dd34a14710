/* What the hardware allows: a message is one store to a cache line that the reader polls. Nothing
 * is loaned, filled or checked. A lossless or paced stream is a ring of such lines, as deep as any
 * other subject's queue. Each message of a call has a line of its own. A sleeper waits on its line
 * as a futex. */
#include "bench/harness/process.h"
#include "bench/subjects/subject.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A line's latency depends a little on its address, so a stream that has no ring moves on to
 * another now and then: no run gets a lucky or an unlucky one. */
enum {
    LINES_VISITED = 31 /* with `taken`, one page */,
    MESSAGES_PER_LINE = 2048,
    MOST_ANSWERS = 3, /* an acceptance, progress and a result */
    LANES_PER_STREAM = 1 + MOST_ANSWERS
};

/* Two lines apart, because processors fetch lines in pairs. */
struct line {
    _Alignas(128) _Atomic uint64_t value;
};

/* Each process has its own copy; only the lines are shared. */
struct lane {
    struct line *taken; /* how many messages each reader has had, roughly */
    struct line *ring;
    uint64_t mask;
    uint64_t position;
    uint64_t limit;  /* the writer may send up to here without looking at `taken` */
    uint64_t number; /* the last that the reader saw */
    bool sleeps;
};

static const struct stream *first_stream;
static struct lane *lanes;

static uint64_t load(struct line *line)
{
    return atomic_load_explicit(&line->value, memory_order_relaxed);
}

static void futex(struct line *line, int operation, uint32_t value)
{
    syscall(SYS_futex, &line->value, operation, value, NULL);
}

static void store(const struct lane *lane, struct line *line, uint64_t value)
{
    atomic_store_explicit(&line->value, value, memory_order_relaxed);
    if (lane->sleeps)
        futex(line, FUTEX_WAKE, INT_MAX);
}

/* As the processor manuals advise for a polling loop. It makes the floor lower, not higher. */
static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static uint64_t await_next(struct lane *lane, struct line *line)
{
    uint64_t number, previous = lane->number;
    while ((number = load(line)) <= previous) {
        if (lane->sleeps)
            futex(line, FUTEX_WAIT, (uint32_t)number);
        else
            relax();
    }
    return lane->number = number;
}

static struct line *current_line(struct lane *lane)
{
    return &lane->ring[lane->position++ / MESSAGES_PER_LINE % LINES_VISITED];
}

static void send_line(struct writer *writer, uint64_t number)
{
    store(writer->port, current_line(writer->port), number);
}

static uint64_t receive_line(struct reader *reader)
{
    struct lane *lane = reader->port;
    return await_next(lane, current_line(lane));
}

static uint64_t least_taken(const struct lane *lane, uint32_t readers)
{
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < readers; i++) {
        uint64_t taken = atomic_load_explicit(&lane->taken[i].value, memory_order_acquire);
        least = taken < least ? taken : least;
    }
    return least;
}

static void send_ring(struct writer *writer, uint64_t number)
{
    struct lane *lane = writer->port;
    while (lane->position == lane->limit)
        lane->limit = least_taken(lane, writer->stream->readers) + lane->mask + 1;
    store(lane, &lane->ring[lane->position++ & lane->mask], number);
}

static uint64_t receive_ring(struct reader *reader)
{
    struct lane *lane = reader->port;
    uint64_t number = await_next(lane, &lane->ring[lane->position++ & lane->mask]);
    /* Four times a lap. Pairs with least_taken: these lines are read before their reuse. */
    if ((lane->position & lane->mask / 4) == 0)
        atomic_store_explicit(&lane->taken[reader->index].value, lane->position,
                              memory_order_release);
    return number;
}

static size_t answer_count(const struct stream *stream)
{
    return stream->kind == MESSAGE_COMMAND ? MOST_ANSWERS : 1;
}

static void call(struct writer *client, uint64_t number)
{
    struct lane *answers = (struct lane *)client->port + 1;
    send_line(client, number);
    for (size_t i = 0; i < answer_count(client->stream); i++)
        await_next(&answers[i], current_line(&answers[i]));
}

static uint64_t serve(struct reader *server)
{
    struct lane *answers = (struct lane *)server->port + 1;
    uint64_t number = receive_line(server);
    for (size_t i = 0; i < answer_count(server->stream); i++)
        store(&answers[i], current_line(&answers[i]), number);
    return number;
}

static bool has_ring(const struct stream *stream)
{
    return !is_call(stream->kind) && (stream->lossless || stream->paced);
}

static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    (void)subject, (void)folder;
    first_stream = streams;
    lanes = allocate(count * LANES_PER_STREAM, sizeof *lanes);
    for (size_t i = 0; i < count * LANES_PER_STREAM; i++) {
        const struct stream *stream = &streams[i / LANES_PER_STREAM];
        size_t length = has_ring(stream) ? stream->depth : LINES_VISITED;
        struct line *lines = allocate_shared((stream->readers + length) * sizeof *lines);
        lanes[i] = (struct lane){.taken = lines,
                                 .ring = lines + stream->readers,
                                 .mask = length - 1,
                                 .limit = stream->lossless ? 0 : UINT64_MAX,
                                 .sleeps = stream->wait == WAIT_SLEEP};
    }
}

/* The lanes after it carry the answers to calls. */
static struct lane *lane_of(const struct stream *stream)
{
    return &lanes[(stream - first_stream) * LANES_PER_STREAM];
}

static void open_writer(struct writer *writer)
{
    writer->port = lane_of(writer->stream);
    writer->send = has_ring(writer->stream) ? send_ring : send_line;
}

static void open_reader(struct reader *reader)
{
    reader->port = lane_of(reader->stream);
    reader->receive = has_ring(reader->stream) ? receive_ring : receive_line;
}

static void open_server(struct reader *server)
{
    server->port = lane_of(server->stream);
    server->receive = serve;
}

static void open_client(struct writer *client)
{
    *client =
        (struct writer){.send = call, .port = lane_of(client->stream), .stream = client->stream};
}

const struct subject floor_subject = {
    .name = "floor",
    .version = RIDL_VERSION,
    .build = BENCH_BUILD,
    .settings = "one store to a cache line that is polled, or slept on as a futex; no payload",
    .waits = WAIT_SPIN | WAIT_SLEEP,
    .contracts = true,
    .commands = true,
    .bare = true,
    .prepare = prepare,
    .open_writer = open_writer,
    .open_reader = open_reader,
    .open_server = open_server,
    .open_client = open_client,
};
