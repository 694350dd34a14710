#include "tests/runtime/fixture.h"

#include <math.h>

RUNTIME_SUITE(clock);

#define THEN RIDL_MS(1000000)

static bool is_wall_clock(const ridl_node *node)
{
    int64_t before = (int64_t)time(NULL), now = ridl_now(node) / RIDL_MS(1000);
    return now >= before && now <= (int64_t)time(NULL) + 1;
}

static ridl_clock *drive(int64_t time, double rate)
{
    ridl_clock *clock;
    assert_ok(ridl_clock_open(open_node("player"), &clock));
    assert_ok(ridl_clock_set(clock, time, rate));
    return clock;
}

static void hold_time_still(void *unused)
{
    (void)unused;
    ridl_clock *clock = drive(THEN, 0);
    for (;;) {
        parent_tell(0);
        assert_ok(ridl_clock_set(clock, (int64_t)parent_hear(), 0));
    }
}

static struct child start_player(void)
{
    struct child player = child_start(hold_time_still, NULL);
    child_hear(player);
    return player;
}

Test(clock, is_the_wall_clock_until_it_is_set_and_once_it_is_closed)
{
    ridl_node *node = open_node("reader");
    assert_true(is_wall_clock(node) && is_wall_clock(NULL));
    ridl_close(drive(THEN, 0));
    assert_true(is_wall_clock(node));
    ridl_clock *clock;
    assert_eventually(ridl_clock_open(node, &clock) == RIDL_OK);
    assert_true(is_wall_clock(node));
}

Test(clock, follows_rate_pause_and_seek)
{
    ridl_node *node = open_node("reader");
    int64_t start = clock_now();
    ridl_clock *clock = drive(THEN, 4);
    int64_t set = clock_now();
    assert_eventually(clock_now() > set + RIDL_MS(5));
    int64_t before = clock_now(), passed = ridl_now(node) - THEN;
    assert_true(passed >= 4 * (before - set) && passed <= 4 * (clock_now() - start));

    assert_ok(ridl_clock_set(clock, THEN / 2, 0));
    assert_equal(ridl_now(node), THEN / 2);
    assert_equal(ridl_now(open_node("late")), THEN / 2);
    assert_status(ridl_clock_set(clock, 0, -1), RIDL_INVALID, "rate");
    assert_status(ridl_clock_set(clock, 0, NAN), RIDL_INVALID, "rate");
}

Test(clock, has_one_driver_and_outlives_it)
{
    ridl_node *node = open_node("reader");
    struct child player = start_player();
    assert_equal(ridl_now(node), THEN);
    ridl_clock *second;
    assert_status(ridl_clock_open(node, &second), RIDL_EXISTS, "'player' already drives");
    child_kill(player);
    assert_eventually(is_wall_clock(node));
    drive(7, 0);
    assert_equal(ridl_now(node), 7);
}

Test(clock, is_kept_through_a_brokers_crash)
{
    ridl_node *node = open_node("reader");
    struct child player = start_player();
    kill_broker();
    ridl_node *late = open_node("late");
    assert_eventually(ridl_now(late) == THEN);
    child_tell(player, 7);
    child_hear(player);
    assert_eventually(ridl_now(node) == 7);
    child_kill(player);
    assert_eventually(is_wall_clock(node) && is_wall_clock(late));
}
