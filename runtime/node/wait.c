#include "runtime/node/wait.h"

#include "runtime/protocol/domain.h"
#include "transport/os/clock.h"
#include "transport/os/doorbell.h"

#include <string.h>
#include <sys/param.h>

/* `auto` spins when the last wait was short. A spin that soon succeeds costs less than a sleep
 * would have, and is free. Any other is paid for from a twentieth of the time that passes. */
#define SHORT_WAIT RIDL_US(500)
#define FREE_SPIN RIDL_US(10)
#define LONGEST_SPIN RIDL_US(150) /* outlasts a sleeping peer's waking */
#define MOST_CREDIT RIDL_US(1000)
enum {
    TIME_PER_CREDIT = 20
};

static ridl_status read_mode(ridl_wait *mode)
{
    static const char *const names[] = {
        [RIDL_WAIT_AUTO] = "auto", [RIDL_WAIT_SLEEP] = "sleep", [RIDL_WAIT_SPIN] = "spin"};
    const char *name = setting("RIDL_WAIT");
    for (*mode = RIDL_WAIT_AUTO; *mode <= RIDL_WAIT_SPIN; ++*mode)
        if (!name || strcmp(name, names[*mode]) == 0)
            return RIDL_OK;
    return fail(RIDL_INVALID, "RIDL_WAIT must be auto, sleep or spin, not '%s'", name);
}

ridl_status wait_resolve(ridl_wait *mode)
{
    if ((unsigned)*mode > RIDL_WAIT_SPIN)
        return fail(RIDL_INVALID, "the option wait is %d, which is no ridl_wait", *mode);
    return *mode == RIDL_WAIT_DEFAULT ? read_mode(mode) : RIDL_OK;
}

void waiter_init(struct waiter *waiter, ridl_wait mode, int doorbell)
{
    *waiter = (struct waiter){.doorbell = doorbell, .mode = mode, .eager = mode == RIDL_WAIT_SPIN};
}

ridl_status waiter_open(struct waiter *waiter, ridl_wait mode)
{
    ridl_status status = wait_resolve(&mode);
    waiter_init(waiter, mode, -1);
    return status == RIDL_OK ? doorbell_open(&waiter->doorbell) : status;
}

void waiter_close(struct waiter *waiter)
{
    fd_close(&waiter->doorbell);
}

static ridl_status spin_until(const struct awaited *awaited, void *context, int64_t end,
                              int64_t *now)
{
    ridl_status status;
    while ((status = awaited->attempt(context, SPINS_BETWEEN_CLOCKS)) == RIDL_TIMEOUT &&
           (*now = clock_now()) < end)
        continue;
    return status;
}

static ridl_status sleep_until(struct waiter *waiter, const struct awaited *awaited, void *context,
                               int64_t deadline)
{
    for (;;) {
        /* Cleared before the next sleep, not after the last, where it would delay a sample. */
        if (waiter->rung && awaited->clear)
            awaited->clear(context);
        else if (waiter->rung)
            doorbell_clear(waiter->doorbell);
        waiter->rung = false;
        int64_t due = awaited->arm(context);
        ridl_status status = awaited->attempt(context, 0);
        if (status != RIDL_TIMEOUT)
            return status;
        waiter->rung = fd_wait(waiter->doorbell, MIN(due, deadline));
        status = awaited->attempt(context, 0);
        if (status != RIDL_TIMEOUT || clock_now() >= deadline)
            return status;
    }
}

static ridl_status spin_on_credit(struct waiter *waiter, const struct awaited *awaited,
                                  void *context, int64_t start, int64_t deadline)
{
    int64_t earned = (start - waiter->credited_at) / TIME_PER_CREDIT;
    waiter->credit = MIN(waiter->credit + earned, MOST_CREDIT);
    waiter->credited_at = start;
    /* Saved up, since several short spins would all end before a sleeping peer had woken. */
    if (waiter->credit < LONGEST_SPIN)
        return RIDL_TIMEOUT;
    int64_t now = start;
    ridl_status status = spin_until(awaited, context, MIN(start + LONGEST_SPIN, deadline), &now);
    if (status == RIDL_TIMEOUT || now - start > FREE_SPIN)
        waiter->credit -= MIN(now - start, LONGEST_SPIN);
    return status;
}

ridl_status waiter_keep_trying(struct waiter *waiter, const struct awaited *awaited, void *context,
                               int64_t timeout)
{
    int64_t start = clock_now();
    int64_t deadline = time_after(start, timeout);
    if (waiter->mode == RIDL_WAIT_SPIN)
        return spin_until(awaited, context, deadline, &start);

    ridl_status status =
        waiter->eager ? spin_on_credit(waiter, awaited, context, start, deadline) : RIDL_TIMEOUT;
    if (status != RIDL_TIMEOUT)
        return status;
    status = sleep_until(waiter, awaited, context, deadline);
    waiter->eager = waiter->mode == RIDL_WAIT_AUTO && status != RIDL_TIMEOUT &&
                    clock_now() - start < SHORT_WAIT;
    return status;
}
