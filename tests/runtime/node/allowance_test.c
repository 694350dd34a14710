#include "runtime/node/allowance.h"
#include "tests/support/checks.h"

#define START RIDL_MS(5000)

Test(allowance, spins_take_a_twentieth_of_the_time_however_often_they_are_wanted)
{
    int64_t spent = 0;
    for (int64_t now = START; now < START + RIDL_MS(1000); now += RIDL_US(100)) {
        if (allowance_permits_spin(now)) {
            allowance_spend(now, RIDL_US(70));
            spent += RIDL_US(70);
        }
    }
    assert_true(spent > RIDL_MS(49) && spent < RIDL_MS(53));
}

/* Gives the share of 100,000 beats, in percent, at which it would have spun. */
static int spins_with_a_stall_in(int alarms_per_stall)
{
    static int64_t now = START;
    int spins = 0;
    for (int beat = 0; beat < 100000; beat++, now += RIDL_MS(1))
        if (allowance_permits_spin(now))
            allowance_note_alarm(now, ++spins % alarms_per_stall ? RIDL_US(60) : RIDL_MS(3));
    return spins / 1000;
}

Test(allowance, a_crowded_core_stops_the_spinning_and_a_rare_stall_does_not)
{
    assert_equal(spins_with_a_stall_in(100), 100);
    assert_equal(allowance_alarm_delay(), RIDL_US(60));
    assert_equal(spins_with_a_stall_in(10), 0);
    assert_true(spins_with_a_stall_in(1000) > 65);
    assert_equal(spins_with_a_stall_in(1000), 100);
}
