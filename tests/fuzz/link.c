/* The input stands between a real ring's writer and a consumer's link. It passes the writer's notes
 * on, spoilt or not, and may scribble on the ring. Until it does harm, every sample is right.
 * After that, samples still come in order from mapped memory, a refusal has a reason, and nothing
 * leaks.
 */
#include "runtime/node/link.h"

#include "tests/fuzz/fuzz.h"
#include "transport/os/doorbell.h"
#include "transport/ring/writer.h"

#include <string.h>

enum {
    ROLE = RIDL_ROLE_OUTPUT,
    DEPTH = 4
};

struct trial {
    struct script script;
    struct endpoint consumer;
    struct link *link;
    struct lane_writer *writer;
    struct lane_seat *seat;
    struct lane_peer to_fuzzer;
    int from_writer, to_link;
    uint64_t published, taken;
    bool harmed, unreadable;
};

static void open_link(struct trial *trial, int doorbell)
{
    static const ridl_contract contract = {.id = "a/b"};
    static ridl_node node = {.broker.watch.fd = -1};
    struct endpoint *consumer = &trial->consumer;
    *consumer = (struct endpoint){
        .node = &node, .contract = &contract, .awaits = 1U << ROLE, .waiter.doorbell = doorbell};
    consumer->demands[ROLE] =
        (struct lane_demand){.depth = script_choose(&trial->script, DEPTH), .max_holds = 1};
    require(transport_find("shm", &consumer->transport) == RIDL_OK);

    int ends[2];
    require(fd_socket_pair(ends) == RIDL_OK);
    trial->to_link = ends[0];
    control_lock();
    link_open(consumer, &(struct broker_message){.peer = 1, .terms.transport = "shm"},
              &(struct packet_fds){2, {ends[1], fd_duplicate(doorbell)}});
    /* Notes are read in this thread alone, so that an input always does the same. */
    trial->link = consumer->links;
    trial->link->adopted = true;
    io_loop_unwatch(control_loop(), &trial->link->watch);
    control_unlock();
}

static void open_writer(struct trial *trial, int doorbell)
{
    const struct lane_config config = {.channel = "fuzz",
                                       .depth = DEPTH,
                                       .max_depth = DEPTH,
                                       .max_loans = 1,
                                       .max_readers = 1,
                                       /* seldom, since a blank slab is slow to make */
                                       .bulky = script_choose(&trial->script, 32) == 1};
    const struct transport *shm = trial->consumer.transport;
    int ends[2];
    require(fd_socket_pair(ends) == RIDL_OK);
    trial->from_writer = ends[0];
    trial->to_fuzzer =
        (struct lane_peer){.lane = ROLE, .socket = ends[1], .doorbell = doorbell, .carrier = shm};
    require(shm->open_writer(shm, &config, &trial->writer) == RIDL_OK);
    require(trial->writer->ops->admit(trial->writer, &trial->to_fuzzer,
                                      &trial->consumer.demands[ROLE], &trial->seat) == RIDL_OK);
}

static void publish(struct trial *trial)
{
    static const size_t sizes[] = {8, 8, 8, 200, 500, 9000};
    size_t size = SCRIPT_PICK(&trial->script, sizes);
    for (unsigned count = 1U << script_choose(&trial->script, 8); count > 0; count--) {
        struct lane_loan loan;
        require(trial->writer->ops->loan(trial->writer, size, &loan) == RIDL_OK);
        *(uint64_t *)loan.sample = ++trial->published;
        require(trial->writer->ops->publish(trial->writer, loan.token, size) == RIDL_OK);
        growth_collect((struct ring_writer *)trial->writer, true); /* no thread may send notes */
    }
}

/* With none waiting, it makes one up. */
static void pass_note(struct trial *trial)
{
    struct lane_note note = {0};
    struct packet_fds fds;
    bool is_real = packet_receive(trial->from_writer, &note, sizeof note, &fds) == RIDL_OK;
    struct packet_fds sent = fds;
    size_t size = sizeof note;
    if (script_spoil(&trial->script, &note,
                     offsetof(struct lane_note, body) + sizeof(struct ring_note))) {
        trial->harmed = true;
        size -= script_choose(&trial->script, 8) / 7;
        sent.count = fds.count ? script_choose(&trial->script, PACKET_MAX_FDS + 1) : 0;
        for (size_t i = 0; i < sent.count; i++)
            sent.fd[i] = fds.fd[script_choose(&trial->script, fds.count)];
    } else if (!is_real) {
        return;
    }
    packet_send(trial->to_link, &note, size, &sent);
    packet_fds_close(&fds);
    struct lane_peer *peer = &trial->link->lanes[ROLE].peer;
    peer->read_notes(peer);
}

static void scribble(struct trial *trial)
{
    const struct ring_writer *writer = (struct ring_writer *)trial->writer;
    trial->harmed |= script_spoil(&trial->script, writer->ring, ring_shared_size(writer->capacity));
}

static void take(struct trial *trial)
{
    struct lane_reader *reader = trial->link->lanes[ROLE].reader;
    if (!reader || trial->link->abandoned || trial->unreadable)
        return;
    struct lane_sample sample;
    ridl_status status = reader->ops->take(reader, 0, script_choose(&trial->script, 3), &sample);
    if (status != RIDL_OK) {
        trial->unreadable = status != RIDL_TIMEOUT;
        return;
    }
    uint64_t payload = *(const volatile uint64_t *)sample.sample;
    require(sample.sequence > trial->taken);
    require(trial->harmed ||
            (payload == sample.sequence && payload == trial->taken + sample.lost + 1));
    trial->taken = sample.sequence;
    reader->ops->release(reader, 0);
}

static void finish(struct trial *trial)
{
    const struct refusal *refusal = &trial->consumer.refusal;
    require(trial->harmed || !(trial->link->abandoned || trial->unreadable));
    require(trial->link->abandoned == (refusal->status != RIDL_OK));
    require(refusal->status == RIDL_OK || (refusal->status <= RIDL_SYSTEM && *refusal->reason));
    control_lock();
    link_close(trial->link);
    require(trial->consumer.peers == 0);
    peers_forget(&trial->consumer);
    control_cancel(&trial->consumer.retry);
    control_unlock();
    trial->writer->ops->drop(trial->writer, trial->seat);
    trial->writer->ops->close(trial->writer);
    fd_close(&trial->to_link);
    fd_close(&trial->from_writer);
    fd_close(&trial->to_fuzzer.socket);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const actions[])(struct trial *) = {pass_note, pass_note, publish,
                                                      take,      take,      scribble};
    static int doorbell = -1;
    if (doorbell < 0)
        require(control_join() == RIDL_OK && doorbell_open(&doorbell) == RIDL_OK);
    size_t open_fds = count_open_fds();
    struct trial trial = {.script = {data, size}};
    open_link(&trial, doorbell);
    open_writer(&trial, doorbell);
    while (trial.script.left)
        SCRIPT_PICK(&trial.script, actions)(&trial);
    finish(&trial);
    require(count_open_fds() == open_fds);
    return 0;
}
