#include "runtime/node/allowance.h"

#include "runtime/node/rhythm.h"

#include <string.h>

#define MOST_CREDIT RIDL_US(2000)
#define FIRST_ALARM_DELAY RIDL_US(100)
#define LONGEST_ALARM_DELAY RIDL_US(300)
/* An alarm this late waited for the core. A scheduler makes a thread that spins wait the longer, so
 * on a crowded core it rests from spinning, twice as long each time. */
#define STALL RIDL_US(700)
#define SHORTEST_REST RIDL_MS(500)
enum {
    TIME_PER_CREDIT = 20,
    ALARMS_KEPT = 7,
    CROWDED_STALLS = 4, /* of the last 64 alarms */
    MOST_DOUBLINGS = 6,
};

static _Thread_local struct {
    int64_t credit, credited_at;
    int64_t alarm_delays[ALARMS_KEPT];
    uint64_t alarm_count;
    uint64_t stalls; /* a bit for each alarm */
    int64_t rests_until;
    unsigned doublings;
} thread;

static int64_t credit_at(int64_t time)
{
    return MIN(thread.credit + (time - thread.credited_at) / TIME_PER_CREDIT, MOST_CREDIT);
}

bool allowance_permits_spin(int64_t at)
{
    /* Saved up, since several short spins would all end before a sleeping peer had woken. */
    return credit_at(at) >= LONGEST_BLIND_SPIN && at >= thread.rests_until;
}

void allowance_spend(int64_t now, int64_t cost)
{
    thread.credit = credit_at(now) - cost;
    thread.credited_at = now;
}

int64_t allowance_alarm_delay(void)
{
    if (!thread.alarm_count)
        return FIRST_ALARM_DELAY;
    int64_t delays[ALARMS_KEPT];
    memcpy(delays, thread.alarm_delays, sizeof delays);
    int64_t usual = median_of(delays, MIN(thread.alarm_count, ALARMS_KEPT));
    return MIN(usual, LONGEST_ALARM_DELAY);
}

void allowance_note_alarm(int64_t now, int64_t delay)
{
    thread.alarm_delays[thread.alarm_count++ % ALARMS_KEPT] = delay;
    thread.stalls = thread.stalls << 1 | (delay > STALL);
    if (!thread.stalls) {
        thread.doublings = 0;
    } else if (delay > STALL && __builtin_popcountll(thread.stalls) >= CROWDED_STALLS) {
        thread.rests_until = now + (SHORTEST_REST << thread.doublings);
        thread.doublings += thread.doublings < MOST_DOUBLINGS;
    }
}
