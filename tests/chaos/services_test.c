/* ridld, the keeper and RouDi are killed: alone, and among everything else. */
#include "tests/chaos/actors.h"
#include "trial/echo.h"
#include "trial/errand.h"

#include <inttypes.h>
#include <signal.h>

/* Each is the child of the one before. */
enum service {
    BROKER,
    KEEPER,
    ROUDI,
    SERVICE_COUNT
};

/* 0 if it does not run just now. */
static pid_t find_service(enum service service)
{
    pid_t pid = test_domain_broker();
    for (enum service parent = BROKER; parent < service; parent++)
        pid = process_child(pid);
    return pid;
}

Scenario(service_kills)
{
    struct bystanders stream = bystanders_start();
    struct actor publisher = PUBLISHER("camera", .size = SMALL, .period = RIDL_MS(1));
    struct actor reader = READER("camera", .holds = 1);
    struct actor latecomer = READER(stream.publisher.name, .holds = 1);
    uint32_t services = strcmp(criterion_current_test->name, "auto") == 0 ? SERVICE_COUNT : 1;
    uint32_t kills = scaled(3, 150);
    struct timings delays = {0};
    for (uint32_t round = 0; round < kills; round++) {
        pid_t victim = find_service(round % services);
        assert_true(victim > 0);
        sleep_up_to(RIDL_MS(2));
        int64_t start = clock_now();
        kill(victim, SIGKILL);

        actor_launch(&reader);
        actor_launch(&publisher);
        actor_launch(&latecomer);
        actor_await_source(&reader, &publisher);
        actor_await(&latecomer, 1);
        timings_add(&delays, clock_now() - start);
        actor_stop(&reader);
        actor_stop(&publisher);
        actor_stop(&latecomer);
    }
    report("%u kills of %s", kills, services > 1 ? "ridld, the keeper and RouDi in turn" : "ridld");
    timings_report(&delays, "new links to an old and a new provider deliver", RIDL_MS(2000), 0);
    bystanders_stop(&stream);
}

struct tally {
    uint32_t kills, pauses, of_services;
};

/* Gives the process that it has paused, or 0. */
static pid_t strike(struct actor *actors, uint32_t count, struct tally *tally)
{
    uint32_t choice = random_below(count + SERVICE_COUNT);
    bool pauses = random_below(2), is_service = choice >= count;
    pid_t pid = is_service ? find_service(choice - count) : actors[choice].child.pid;
    if (!pid)
        return 0;
    tally->of_services += is_service;
    tally->pauses += pauses;
    tally->kills += !pauses;
    if (pauses || is_service) {
        kill(pid, pauses ? SIGSTOP : SIGKILL);
    } else {
        child_kill(actors[choice].child);
        actor_launch(&actors[choice]);
    }
    return pauses ? pid : 0;
}

Scenario(mixed)
{
    ledger_open();
    struct bystanders bystanders = bystanders_start();
    struct actor actors[] = {
        READER("camera", .holds = 4),
        READER("camera", .lossless = true, .holds = 1),
        READER("lidar", .holds = 7),
        CLIENT("map", .contract = &trial_echo_contract),
        CLIENT("map", .contract = &trial_echo_contract),
        CLIENT("base", .contract = &trial_errand_contract),
        PUBLISHER("camera", .size = SMALL, .grows = true, .period = RIDL_US(200)),
        PUBLISHER("lidar", .size = 16 * KIB, .period = RIDL_MS(1)),
        SERVER("map", .contract = &trial_echo_contract),
        SERVER("base", .contract = &trial_errand_contract),
    };
    for (size_t i = 0; i < COUNT(actors); i++)
        actor_launch(&actors[i]);

    struct tally tally = {0};
    pid_t paused[4] = {0}; /* each until that many more blows have fallen */
    uint32_t blows = scaled(80, 5000);
    for (uint32_t blow = 0; blow < blows + COUNT(paused); blow++) {
        sleep_up_to(RIDL_MS(random_below(8) ? 4 : 60));
        if (is_long() && random_below(200) == 0)
            sleep_for(RIDL_MS(1200)); /* so that those who wait for a paused service give up */
        pid_t *place = &paused[blow % COUNT(paused)];
        if (*place)
            kill(*place, SIGCONT);
        *place = blow < blows ? strike(actors, COUNT(actors), &tally) : 0;
    }

    uint64_t checked = 0;
    for (size_t i = 0; i < COUNT(actors); i++) {
        actor_await(&actors[i], 2);
        checked += actors[i].role == publish_frames ? 0 : actors[i].record->done;
    }
    for (size_t i = 0; i < COUNT(actors); i++)
        actor_stop(&actors[i]);
    report("%u kills and %u pauses, %u of them of ridld, the keeper or RouDi; %" PRIu64
           " messages checked; then all went on, and exited cleanly",
           tally.kills, tally.pauses, tally.of_services, checked);
    bystanders_stop(&bystanders);
}
