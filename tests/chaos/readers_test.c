/* Readers that are killed or paused while they hold frames. */
#include "tests/chaos/actors.h"

#include <inttypes.h>

static void start_holding(struct actor *reader)
{
    actor_start(reader);
    actor_await(reader, reader->holds);
}

Scenario(reader_kills)
{
    struct actor publisher = PUBLISHER("camera", .size = 64 * KIB, .period = RIDL_MS(1));
    struct actor victim = READER("camera", .holds = 7), others[3];
    for (size_t i = 0; i < COUNT(others); i++) {
        others[i] = READER("camera", .lossless = true, .holds = 2);
        actor_start(&others[i]);
    }
    actor_start(&publisher);
    start_holding(&victim);
    /* A socket reader keeps the buffers of its longest backlog, so each has one first. */
    for (size_t i = 0; i < COUNT(others); i++)
        child_pause(others[i].child);
    actor_await(&publisher, 16);
    for (size_t i = 0; i < COUNT(others); i++)
        child_resume(others[i].child);
    actor_await(&victim, scaled(64, 1000)); /* past the publisher's growth */
    pid_t broker = test_domain_broker();
    const pid_t survivors[] = {
        publisher.child.pid,  others[0].child.pid, others[1].child.pid, others[2].child.pid, broker,
        process_child(broker)};
    struct footprint before = footprint_of(survivors, COUNT(survivors));

    uint32_t kills = scaled(12, 500);
    for (uint32_t round = 0; round < kills; round++) {
        sleep_up_to(RIDL_MS(2));
        child_kill(victim.child);
        victim.lossless = random_below(2);
        if (random_below(4) == 0) {
            actor_launch(&victim);
            sleep_up_to(RIDL_MS(2));
            child_kill(victim.child);
        }
        start_holding(&victim);
    }
    actor_await(&victim, scaled(10, 1000));
    footprint_check(before, survivors, COUNT(survivors));

    actor_stop(&victim);
    actor_stop(&publisher);
    for (size_t i = 0; i < COUNT(others); i++) {
        assert_eventually(others[i].record->done == publisher.record->done);
        actor_stop(&others[i]);
    }
    report("%u kills while holding, %u more during set-up; the others each got all %" PRIu64
           " frames",
           kills, victim.life - kills - 1, publisher.record->done);
}

Scenario(paused_reader)
{
    struct actor publisher = PUBLISHER("camera", .size = VGA, .period = RIDL_MS(scaled(1, 33)));
    struct actor reader = READER("camera", .holds = 2);
    actor_start(&publisher);
    start_holding(&reader);
    child_pause(reader.child);
    uint64_t lost_before = reader.record->lost;
    int64_t start = clock_now();
    actor_await(&publisher, 64);
    sleep_for(start + RIDL_MS(scaled(0, 30000)) - clock_now());
    int64_t length = clock_now() - start;
    child_resume(reader.child);

    assert_eventually(reader.record->lost > lost_before);
    actor_await(&reader, reader.holds + 1);
    actor_stop(&reader);
    actor_stop(&publisher);
    report("after %.1f s the held frames were intact, and the loss told was the gap: %" PRIu64,
           (double)length / 1e9, reader.record->lost - lost_before);
}

/* Gives the processor time that it used in a whole `window` of publishing nothing. */
static int64_t await_blocked(const struct actor *publisher, int64_t window)
{
    for (;;) {
        uint64_t done = publisher->record->done;
        int64_t used = process_cpu_time(publisher->child.pid);
        sleep_for(window);
        if (publisher->record->done == done)
            return process_cpu_time(publisher->child.pid) - used;
    }
}

Scenario(lossless_reader_dies)
{
    struct actor publisher = PUBLISHER("camera", .size = 4 * KIB);
    struct actor reader = READER("camera", .lossless = true, .holds = 2);
    struct timings delays = {0}, spins = {0};
    actor_start(&publisher);
    while (reader.life < scaled(2, 50)) {
        start_holding(&reader);
        child_pause(reader.child);
        timings_add(&spins, await_blocked(&publisher, RIDL_MS(scaled(20, 200))));
        timings_add(&delays, actor_kill_timed(&reader, &publisher.record->done_at));
    }
    actor_stop(&publisher);
    timings_report(&delays, "the writer goes on", RIDL_MS(100), 0);
    timings_report(&spins, "its processor time while blocked", RIDL_MS(2), 0);
}
