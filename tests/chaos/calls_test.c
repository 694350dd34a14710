/* Clients and providers that die in the middle of a call or a goal. */
#include "tests/chaos/actors.h"
#include "trial/echo.h"
#include "trial/errand.h"

#include <inttypes.h>

/* One kill at any instant, and then a timed one while the server is known to have a call. */
static void kill_twice(struct actor *victim, const struct actor *server, const struct actor *peer,
                       struct timings *delays)
{
    sleep_up_to(RIDL_MS(3));
    child_kill(victim->child);
    actor_start(victim);
    actor_await(victim, 1);

    server->record->is_stalled = false;
    server->record->must_stall = true;
    assert_eventually(server->record->is_stalled);
    timings_add(delays, actor_kill_timed(victim, &peer->record->bereft_at));
    actor_launch(victim);
}

static void kill_both_ends(const ridl_contract *contract)
{
    ledger_open();
    struct actor server = SERVER("server", .contract = contract);
    struct actor client = CLIENT("server", .contract = contract);
    struct timings at_client = {0}, at_server = {0};
    actor_start(&server);
    actor_start(&client);
    for (uint32_t round = 0; round < scaled(4, 250); round++)
        kill_twice(&server, &server, &client, &at_client);
    for (uint32_t round = 0; round < scaled(4, 250); round++)
        kill_twice(&client, &server, &server, &at_server);
    actor_await(&client, 1);
    actor_stop(&client);
    actor_stop(&server);

    report("%u providers and %u clients killed; %" PRIu64 " calls answered, %" PRIu64
           " ended as peer lost",
           server.life - 1, client.life - 1, client.record->done, client.record->lost);
    timings_report(&at_client, "the client has its outcome", RIDL_MS(100), 0);
    timings_report(&at_server, "the provider sees the call abandoned", RIDL_MS(100), 0);
}

Scenario(query_deaths)
{
    kill_both_ends(&trial_echo_contract);
}

Scenario(command_deaths)
{
    kill_both_ends(&trial_errand_contract);
}
