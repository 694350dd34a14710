/* What the public API cannot bring about: both ends of a ring in one process, with the test as
 * their control thread, and as a peer that breaks the rules. */
#include "tests/support/checks.h"
#include "transport/os/doorbell.h"
#include "transport/ring/writer.h"

#include <signal.h>
#include <sys/socket.h>

static const struct transport *shm;
static struct lane_demand demand = {.max_holds = 1};
static struct lane_peer to_reader, to_writer;
static struct lane_writer *writer;
static struct lane_reader *reader;
static struct lane_seat *seat;
static bool is_bulky;

static void pass_notes(struct lane_peer *peer)
{
    struct lane_note note;
    struct packet_fds fds;
    while (packet_receive(peer->socket, &note, sizeof note, &fds) == RIDL_OK) {
        if (peer == &to_reader)
            writer->ops->receive(writer, seat, &note);
        else if (reader)
            assert_ok(reader->ops->receive(reader, &note, &fds));
        else
            assert_ok(shm->open_reader(shm, peer, &demand, &note, &fds, &reader));
        packet_fds_close(&fds);
    }
}

static void open_writer(uint32_t depth)
{
    const struct lane_config config = {.channel = "ring",
                                       .depth = depth,
                                       .max_depth = depth,
                                       .max_loans = 1,
                                       .max_readers = 1,
                                       .bulky = is_bulky,
                                       .sleeps = true};
    int ends[2];
    assert_ok(transport_find("shm", &shm));
    assert_ok(fd_socket_pair(ends));
    to_reader = (struct lane_peer){.socket = ends[0], .read_notes = pass_notes, .carrier = shm};
    to_writer = (struct lane_peer){.socket = ends[1], .read_notes = pass_notes, .carrier = shm};
    assert_ok(doorbell_open(&to_reader.doorbell));
    assert_ok(doorbell_open(&to_writer.doorbell));
    assert_ok(shm->open_writer(shm, &config, &writer));
}

static void open_short_ring(void)
{
    open_writer(40);
}

TestSuite(ring, .init = open_short_ring);

static void admit(void)
{
    assert_ok(writer->ops->admit(writer, &to_reader, &demand, &seat));
}

static void open_reader(void)
{
    admit();
    pass_notes(&to_writer);
}

static struct ring_writer *inside(void)
{
    return (struct ring_writer *)writer;
}

/* Each sample begins with its own sequence number. */
static void publish(uint64_t count, size_t size)
{
    while (count--) {
        struct lane_loan loan;
        assert_ok(writer->ops->loan(writer, size, &loan));
        memcpy(loan.sample, &inside()->head, sizeof(uint64_t));
        assert_ok(writer->ops->publish(writer, loan.token, size));
    }
}

static ridl_status try_take(void)
{
    return reader->ops->take(reader, 0, 0, &(struct lane_sample){0});
}

static void take(uint64_t sequence, uint64_t lost)
{
    struct lane_sample sample;
    assert_ok(reader->ops->take(reader, 0, 0, &sample));
    assert_equal(sample.sequence, sequence);
    assert_equal(*(const uint64_t *)sample.sample, sequence);
    assert_equal(sample.lost, lost);
    reader->ops->release(reader, 0);
}

Test(ring, sequence_numbers_go_on_past_32_bits)
{
    struct ring_writer *state = inside();
    uint64_t first = (UINT64_C(1) << 32) - 100;
    state->ring->head = state->ring->tail = state->head = state->tail = first;
    for (uint64_t past = first - state->capacity; past < first; past++)
        state->ring->descriptors[past % state->capacity] = ring_word_of(past, 0);
    open_reader();
    for (uint64_t sequence = first; sequence < first + 200; sequence++) {
        assert_equal(try_take(), RIDL_TIMEOUT);
        publish(1, 8);
        take(sequence, 0);
    }
    publish(1000, 8);
    take(first + 1160, 960);
}

enum {
    LONG_DEPTH = 4000
};
static volatile sig_atomic_t lapped;

static void lap(int signal)
{
    (void)signal;
    publish(LONG_DEPTH + LONG_DEPTH / 8, 8);
    lapped = true;
}

/* A timer stops the reader at any instruction, and its handler plays the writer. */
Test(laps, a_reader_lapped_in_the_middle_of_a_take_gets_the_sample_that_it_is_told)
{
    open_writer(LONG_DEPTH);
    open_reader();
    lap(0);
    pass_notes(&to_writer);
    timer_t timer = thread_timer(lap);
    uint64_t accounted = 0;
    for (int round = 0; round < 500; round++) {
        lapped = false;
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 5000 + round * 50}, NULL);
        for (struct lane_sample sample; !lapped;) {
            if (reader->ops->take(reader, 0, 0, &sample) != RIDL_OK)
                continue;
            accounted += 1 + sample.lost;
            assert_equal(*(const uint64_t *)sample.sample, accounted);
            reader->ops->release(reader, 0);
        }
    }
    timer_delete(timer);
    assert_true(accounted > 0);
}

enum {
    FLOOD_LENGTH = 30000,
    FLOOD_HOLDS = 3
};

/* They grow, so that slabs come and go. */
static size_t words_in(uint64_t sequence)
{
    return 1 + sequence * 7 % (1 + sequence / 100);
}

static uint64_t word_of(uint64_t sequence, size_t index)
{
    return sequence * UINT64_C(0x9e3779b97f4a7c15) + index;
}

static void check_words(const struct lane_sample *sample)
{
    for (size_t i = 0; i < words_in(sample->sequence); i++)
        assert_equal(((const uint64_t *)sample->sample)[i], word_of(sample->sequence, i));
}

/* Tries `attempt` as the runtime does, so that a lost wake-up fails the test. */
#define SLEEP_UNTIL_OK(attempt, end, doorbell)                                                     \
    for (bool armed = false; (attempt) != RIDL_OK; armed = !armed) {                               \
        if (armed) {                                                                               \
            assert_true(fd_wait(doorbell, SOON));                                                  \
            doorbell_clear(doorbell);                                                              \
        } else {                                                                                   \
            (end)->ops->arm(end);                                                                  \
        }                                                                                          \
    }

static void *flood(void *unused)
{
    for (uint64_t sequence = 1; sequence <= FLOOD_LENGTH; sequence++) {
        size_t size = words_in(sequence) * sizeof(uint64_t);
        struct lane_loan loan;
        assert_ok(writer->ops->loan(writer, size, &loan));
        for (size_t i = 0; i < words_in(sequence); i++)
            ((uint64_t *)loan.sample)[i] = word_of(sequence, i);
        SLEEP_UNTIL_OK(writer->ops->publish(writer, loan.token, size), writer, to_writer.doorbell)
    }
    return unused;
}

/* Each sample is checked when it is taken, and again when it is released. Gives the number lost. */
static uint64_t read_flood(bool lossless)
{
    demand = (struct lane_demand){.max_holds = FLOOD_HOLDS, .lossless = lossless};
    open_writer(32);
    open_reader();
    pthread_t thread;
    assert_equal(pthread_create(&thread, NULL, flood, NULL), 0);
    struct lane_sample held[FLOOD_HOLDS] = {0};
    uint64_t taken = 0, lost = 0;
    while (taken + lost < FLOOD_LENGTH) {
        uint32_t hold = (uint32_t)(taken % FLOOD_HOLDS);
        struct lane_sample *sample = &held[hold];
        if (sample->sample) {
            check_words(sample);
            reader->ops->release(reader, hold);
        }
        SLEEP_UNTIL_OK(reader->ops->take(reader, hold, taken % 64, sample), reader,
                       to_reader.doorbell)
        lost += sample->lost;
        assert_equal(sample->sequence, ++taken + lost);
        check_words(sample);
    }
    pthread_join(thread, NULL);
    return lost;
}

Test(threads, a_flood_reaches_a_lossless_reader_whole)
{
    assert_equal(read_flood(true), 0);
}

Test(threads, what_a_lossy_reader_holds_of_a_flood_is_intact)
{
    assert_true(read_flood(false) < FLOOD_LENGTH);
}

Test(ring, a_reader_asks_again_for_slabs_that_its_full_socket_missed)
{
    open_reader();
    assert_equal(setsockopt(to_reader.socket, SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int)), 0);
    enum {
        SIZES = 12
    };
    for (size_t i = 0; i < SIZES; i++)
        publish(1, (size_t)100 << i);
    int resends = 0;
    for (uint64_t sequence = 1; sequence <= SIZES;) {
        struct lane_sample sample;
        if (reader->ops->take(reader, 0, 0, &sample) == RIDL_OK) {
            assert_equal(*(const uint64_t *)sample.sample, sequence++);
        } else {
            assert_true(++resends <= SIZES);
            pass_notes(&to_reader);
        }
    }
    assert_true(resends > 0);
}

Test(ring, a_sleeper_is_woken_once_for_each_sleep_and_never_otherwise)
{
    open_reader();
    publish(3, 8);
    assert_true(!fd_wait(to_reader.doorbell, 0));
    reader->ops->arm(reader);
    publish(3, 8);
    eventfd_t rings = 0;
    eventfd_read(to_reader.doorbell, &rings);
    assert_equal(rings, 1);
}

Test(ring, a_descriptor_that_names_no_slot_gives_no_sample)
{
    open_reader();
    publish(1, 8);
    _Atomic ring_word *descriptor = &inside()->ring->descriptors[1];
    ring_word real = *descriptor;
    uint16_t slab = ring_word_slab(real);
    const uint32_t places[] = {ring_place(slab, UINT16_MAX), ring_place(slab + 1, 0),
                               ring_place(slab + RING_MAX_SLABS, 0), ring_place(RING_NO_SLAB, 0)};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        *descriptor = ring_word_of(1, places[i]);
        assert_true(try_take() != RIDL_OK);
    }
}

Test(ring, descriptors_from_the_future_are_not_believed)
{
    open_reader();
    for (uint32_t i = 0; i < inside()->capacity; i++)
        inside()->ring->descriptors[i] = ring_word_of(1 << 20, 0);
    assert_status(try_take(), RIDL_INVALID, "damaged");
    assert_equal(reader->ops->stop(reader), 0);
}

Test(ring, nonsense_in_a_readers_block_does_not_stop_the_writer)
{
    open_reader();
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        seat->block->cursor = (uint64_t)rand_r(&seed) << round % 40 >> 20;
        seat->block->holds[0] = (uint64_t)rand_r(&seed) % inside()->head;
        publish(50, 8);
    }
}

#define SPOIL(member, value)                                                                       \
    {                                                                                              \
        offsetof(struct ring_note, member), sizeof((struct ring_note){0}.member), value            \
    }

struct spoil {
    size_t offset, size;
    uint64_t value;
};

/* The writer's next note, with each member spoilt in turn, must be refused. */
static void check_refusals(const struct spoil *spoils, size_t count)
{
    struct lane_note real;
    struct packet_fds kept;
    assert_ok(packet_receive(to_writer.socket, &real, sizeof real, &kept));
    size_t descriptors = open_fd_count();
    for (size_t i = 0; i < count; i++) {
        struct lane_note note = real;
        memcpy(note.body + spoils[i].offset, &spoils[i].value, spoils[i].size);
        struct packet_fds fds = {0};
        for (; fds.count < kept.count; fds.count++)
            fds.fd[fds.count] = fd_duplicate(kept.fd[fds.count]);
        ridl_status status = reader
                                 ? reader->ops->receive(reader, &note, &fds)
                                 : shm->open_reader(shm, &to_writer, &demand, &note, &fds, &reader);
        cr_assert(status == RIDL_INVALID || status == RIDL_MISMATCH, "case %zu gave %s", i,
                  ridl_status_name(status));
        packet_fds_close(&fds);
        assert_equal(open_fd_count(), descriptors);
    }
}

Test(ring, an_offer_that_does_not_fit_its_memory_is_refused)
{
    const struct spoil spoils[] = {
        SPOIL(version, 999),    SPOIL(source, 99),         SPOIL(capacity, 0),
        SPOIL(capacity, 48),    SPOIL(capacity, 1U << 31), SPOIL(length, 8),
        SPOIL(length, 1 << 30), SPOIL(offset, 1 << 30),    SPOIL(offset, 1),
    };
    admit();
    check_refusals(spoils, sizeof spoils / sizeof *spoils);
}

Test(ring, a_slab_that_does_not_fit_its_memory_is_refused)
{
    const struct spoil spoils[] = {
        SPOIL(index, RING_MAX_SLABS),
        SPOIL(id, 7),
        SPOIL(slot_size, 0),
        SPOIL(slot_size, 100),
        SPOIL(slot_size, 1U << 31),
        SPOIL(slot_count, UINT32_MAX),
        SPOIL(depth, 0),
        SPOIL(length, UINT64_MAX),
        SPOIL(offset, UINT64_MAX - 4095),
    };
    open_reader();
    publish(1, 8);
    check_refusals(spoils, sizeof spoils / sizeof *spoils);
}

Test(ring, a_tail_at_the_end_of_all_numbers_is_not_believed)
{
    open_reader();
    publish(1, 8);
    inside()->ring->tail = UINT64_MAX - 1;
    assert_status(try_take(), RIDL_INVALID, "damaged");
}

enum {
    THIRD_OF_A_BLANK = 600 << 10
};

static void open_bulky_ring(void)
{
    is_bulky = true;
    open_writer(8);
}

TestSuite(growth, .init = open_bulky_ring);

/* A reader that is told of neither's coming and going would take one for the other. */
Test(growth, no_later_slab_has_the_id_of_the_divided_blank)
{
    publish(1, 8);
    struct size_class *class = inside()->slabs->class;
    uint16_t divided = inside()->slabs->id;
    for (int i = 0; i < 2 * RING_MAX_SLABS; i++) {
        slabs_return(inside(), inside()->slabs);
        assert_ok(growth_add_slab(inside(), class, 1));
        assert_true(inside()->slabs->id != divided);
    }
}

/* Each request of a hung source takes most of a second. */
Test(growth, a_loan_that_waited_for_a_failed_order_does_not_ask_again)
{
    open_reader();
    rlim_t limit = set_soft_limit(RLIMIT_NOFILE, 0);
    publish(2, THIRD_OF_A_BLANK);
    uint16_t ordered = inside()->last_slab_id;
    assert_true(inside()->ordered);
    publish(3, THIRD_OF_A_BLANK);
    assert_equal(inside()->last_slab_id, ordered);

    set_soft_limit(RLIMIT_NOFILE, limit);
    publish(100, THIRD_OF_A_BLANK);
    take(98, 97);
}
