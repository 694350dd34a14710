/* Publishers that are killed, that exit at once, and that fork. */
#include "tests/chaos/actors.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

Scenario(publisher_kills)
{
    struct bystanders bystanders = bystanders_start();
    struct actor publisher = PUBLISHER("camera", .size = SMALL);
    struct actor readers[] = {READER("camera", .holds = 4), READER("camera", .holds = 0)};
    for (size_t i = 0; i < COUNT(readers); i++)
        actor_start(&readers[i]);

    uint32_t kills = scaled(30, 10000);
    for (uint32_t round = 0; round < kills; round++) {
        publisher.grows = random_below(16) == 0;
        if (random_below(4) == 0) {
            actor_launch(&publisher);
            sleep_up_to(RIDL_MS(3));
            child_kill(publisher.child);
        }
        actor_launch(&publisher);
        for (size_t i = 0; i < COUNT(readers); i++)
            actor_await_source(&readers[i], &publisher);
        sleep_up_to(RIDL_US(500));
        child_kill(publisher.child);
    }

    for (size_t i = 0; i < COUNT(readers); i++)
        actor_stop(&readers[i]);
    report("%u kills while publishing, each after both readers had attached; %u more during "
           "set-up; %" PRIu64 " samples checked",
           kills, publisher.life - kills, readers[0].record->done + readers[1].record->done);
    bystanders_stop(&bystanders);
}

Scenario(one_sample)
{
    struct actor publisher = PUBLISHER("camera", .size = SMALL, .last = 1);
    struct actor reader = READER("camera", .holds = 1);
    actor_start(&reader);
    while (publisher.life < scaled(16, 1000)) {
        actor_launch(&publisher);
        assert_equal(child_wait(publisher.child), 0);
    }
    actor_await_source(&reader, &publisher);
    actor_stop(&reader);
    report("%" PRIu64 " of %u samples arrived", reader.record->done, publisher.life);
    assert_equal(reader.record->done, publisher.life);
}

static pid_t make_it_fork(const struct actor *publisher)
{
    publisher->record->forked = 0;
    publisher->record->must_fork = true;
    assert_eventually(publisher->record->forked);
    return publisher->record->forked;
}

Scenario(forked_child_exits)
{
    struct bystanders stream = bystanders_start();
    uint32_t forks = scaled(4, 200);
    for (uint32_t round = 0; round < forks; round++) {
        make_it_fork(&stream.publisher);
        actor_await(&stream.reader, 2);
    }
    report("%u children exited", forks);
    bystanders_stop(&stream);
}

Scenario(forked_child_outlives)
{
    struct actor publisher =
        PUBLISHER("camera", .size = SMALL, .period = RIDL_MS(1), .child_stays = true);
    struct actor reader = READER("camera", .holds = 2);
    struct timings delays = {0};
    actor_start(&reader);
    while (publisher.life < scaled(4, 200)) {
        actor_start(&publisher);
        actor_await_source(&reader, &publisher);
        pid_t orphan = make_it_fork(&publisher);
        timings_add(&delays, actor_kill_timed(&publisher, &reader.record->bereft_at));
        assert_equal(waitpid(orphan, NULL, WNOHANG), 0);
        kill(orphan, SIGKILL);
        waitpid(orphan, NULL, 0);
    }
    actor_stop(&reader);
    timings_report(&delays, "the parent's death is seen", RIDL_MS(100), 0);
}
