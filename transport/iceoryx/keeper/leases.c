#include "transport/iceoryx/keeper/leases.h"

#include "transport/iceoryx/keeper/lender.h"
#include "transport/iceoryx/keeper/roudi.h"
#include "transport/os/clock.h"
#include "transport/os/fd.h"
#include "transport/os/packet.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    /* Pulses since the lender last finished something, after which RouDi counts as hung. */
    ASLEEP_PULSES_MAX = 6,
    WORKING_PULSES_MAX = 300,
    /* Never given to leases: iceoryx aborts when it cannot open a file. */
    SPARE_FDS = 32,
};

enum stage {
    DIALLED,
    WAITING,
    ANSWERED
};

struct lease {
    struct io_watch watch; /* its fd is -1 once the client has gone or was refused */
    enum stage stage;
    bool is_queued;
    TAILQ_ENTRY(lease) link;
    struct loan loan;
};

static struct io_loop *loop;
/* The lender's work. Returns go ahead, so that a request finds every chunk that has been let go.
 * While `lender_is_busy`, the first is in the lender's hands. */
static TAILQ_HEAD(, lease) queue = TAILQ_HEAD_INITIALIZER(queue);
static struct io_watch lender_done = {.fd = -1};
static bool lender_is_busy;
static int segment;
static struct keeper_answer standing_refusal;

static size_t waiting_count;
static int64_t next_pulse;
static unsigned pulses, asleep_pulses;

static void feed_lender(void)
{
    if (lender_done.fd < 0 || lender_is_busy || TAILQ_EMPTY(&queue))
        return;
    lender_is_busy = true;
    lender_submit(&TAILQ_FIRST(&queue)->loan);
}

static void enqueue(struct lease *lease)
{
    if (!lease->loan.payload)
        TAILQ_INSERT_TAIL(&queue, lease, link);
    else if (lender_is_busy)
        TAILQ_INSERT_AFTER(&queue, TAILQ_FIRST(&queue), lease, link);
    else
        TAILQ_INSERT_HEAD(&queue, lease, link);
    lease->is_queued = true;
    feed_lender();
}

static void dequeue(struct lease *lease)
{
    TAILQ_REMOVE(&queue, lease, link);
    lease->is_queued = false;
}

static void stop_waiting(struct lease *lease)
{
    waiting_count -= lease->stage == WAITING;
    lease->stage = ANSWERED;
}

/* Hangs up, and frees the lease as soon as it holds no chunk. */
static void end(struct lease *lease)
{
    stop_waiting(lease);
    io_loop_unwatch(loop, &lease->watch);
    fd_close(&lease->watch.fd);
    if (lender_is_busy && lease == TAILQ_FIRST(&queue))
        return;
    if (lease->is_queued)
        dequeue(lease);
    if (lease->loan.payload)
        enqueue(lease);
    else
        free(lease);
}

static void refuse(struct lease *lease, struct keeper_answer answer)
{
    packet_send(lease->watch.fd, &answer, sizeof answer, NULL);
    end(lease);
}

static void refuse_waiting(struct keeper_answer answer)
{
    for (struct lease *lease = TAILQ_FIRST(&queue), *next; lease; lease = next) {
        next = TAILQ_NEXT(lease, link);
        if (lease->stage == WAITING)
            refuse(lease, answer);
    }
}

static void grant(struct lease *lease)
{
    struct packet_fds fds = {1, {segment}};
    ridl_status status =
        packet_send(lease->watch.fd, &lease->loan.answer, sizeof lease->loan.answer, &fds);
    if (status == RIDL_OK)
        stop_waiting(lease);
    else
        refuse(lease, refusal(status));
}

static void on_lender_done(struct io_watch *watch)
{
    (void)watch;
    if (!lender_collect())
        return;
    struct lease *lease = TAILQ_FIRST(&queue);
    lender_is_busy = false;
    pulses = asleep_pulses = 0;
    dequeue(lease);
    if (lease->stage != WAITING)
        end(lease);
    else if (lease->loan.payload)
        grant(lease);
    else
        refuse(lease, lease->loan.answer);
    feed_lender();
}

/* iceoryx aborts on some names. */
static ridl_status check(const struct keeper_request *request)
{
    if (request->version != KEEPER_VERSION)
        return fail(RIDL_UNAVAILABLE,
                    KEEPER_PROGRAM " " RIDL_VERSION " and this library are of different versions");
    size_t length = strnlen(request->channel, sizeof request->channel);
    if (length == 0 || length > KEEPER_CHANNEL_MAX ||
        strspn(request->channel, "abcdefghijklmnopqrstuvwxyz0123456789_-") != length)
        return fail(RIDL_INVALID, "a channel's name is 1 to %d characters of [a-z0-9_-]",
                    KEEPER_CHANNEL_MAX);
    return request->length > 0 ? RIDL_OK : fail(RIDL_INVALID, "a region cannot be empty");
}

static void on_request(struct lease *lease, ridl_status status)
{
    if (status == RIDL_OK)
        status = check(&lease->loan.request);
    if (status != RIDL_OK) {
        refuse(lease, refusal(status));
    } else if (standing_refusal.is_verdict) {
        refuse(lease, standing_refusal);
    } else {
        lease->stage = WAITING;
        if (waiting_count++ == 0)
            next_pulse = deadline_after(KEEPER_PULSE);
        enqueue(lease);
    }
}

static void on_client(struct io_watch *watch)
{
    struct lease *lease = (struct lease *)watch;
    struct keeper_request request;
    struct packet_fds fds;
    ridl_status status = packet_receive(watch->fd, &request, sizeof request, &fds);
    packet_fds_close(&fds);
    if (status == RIDL_PEER_LOST) {
        end(lease);
    } else if (status != RIDL_TIMEOUT && lease->stage == DIALLED) {
        lease->loan.request = request;
        on_request(lease, status);
    }
}

void leases_open(struct io_loop *event_loop)
{
    loop = event_loop;
}

void leases_accept(int socket)
{
    struct lease *lease = NULL;
    /* Descriptors are given out lowest first, so this one's number says how many are left. */
    if (socket + SPARE_FDS < sysconf(_SC_OPEN_MAX))
        lease = calloc(1, sizeof *lease);
    else
        errno = EMFILE;
    if (!lease) {
        fail_errno(KEEPER_PROGRAM " cannot keep another lease");
        struct keeper_answer answer = refusal(RIDL_UNAVAILABLE);
        packet_send(socket, &answer, sizeof answer, NULL);
        fd_close(&socket);
        return;
    }
    lease->watch = (struct io_watch){.fd = socket, .ready = on_client};
    if (io_loop_watch(loop, &lease->watch) != RIDL_OK)
        refuse(lease, refusal(RIDL_UNAVAILABLE));
}

ridl_status leases_serve(const struct survey *survey)
{
    lender_done.ready = on_lender_done;
    ridl_status status = lender_start(survey, &lender_done.fd, &segment);
    if (status == RIDL_OK)
        status = io_loop_watch(loop, &lender_done);
    pulses = asleep_pulses = 0;
    if (status == RIDL_OK)
        feed_lender();
    return status;
}

void leases_refuse_all(void)
{
    standing_refusal = refusal(RIDL_UNAVAILABLE);
    refuse_waiting(standing_refusal);
}

int64_t leases_pulse(void)
{
    if (waiting_count == 0)
        return RIDL_FOREVER;
    if (clock_now() < next_pulse)
        return next_pulse;
    asleep_pulses = roudi_is_working() ? 0 : asleep_pulses + 1;
    if (++pulses >= WORKING_PULSES_MAX || asleep_pulses >= ASLEEP_PULSES_MAX) {
        refuse_waiting(
            refusal(fail(RIDL_UNAVAILABLE, "iox-roudi does not answer: it is hung or stopped")));
        return RIDL_FOREVER;
    }
    static const struct keeper_answer sign_of_life;
    for (struct lease *lease = TAILQ_FIRST(&queue); lease; lease = TAILQ_NEXT(lease, link))
        if (lease->stage == WAITING)
            packet_send(lease->watch.fd, &sign_of_life, sizeof sign_of_life, NULL);
    next_pulse = deadline_after(KEEPER_PULSE);
    return next_pulse;
}
