#include "runtime/node/wait.h"

#include "runtime/node/allowance.h"
#include "runtime/protocol/domain.h"
#include "transport/os/clock.h"
#include "transport/os/doorbell.h"

#include <string.h>
#include <sys/param.h>

/* `auto` spins when the last wait was short, and across the window of a periodic stream's next
 * sample. A spin that soon succeeds costs less than a sleep would have, and is free. */
#define SHORT_WAIT RIDL_US(500)
#define FREE_SPIN RIDL_US(10)
#define ALARM_COST RIDL_US(15) /* setting a timer and waking to it, on a virtual machine */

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
        waiter->woke_at = clock_now();
        status = awaited->attempt(context, 0);
        if (status != RIDL_TIMEOUT || waiter->woke_at >= deadline)
            return status;
    }
}

static ridl_status spin_on_credit(const struct awaited *awaited, void *context, int64_t start,
                                  int64_t end)
{
    int64_t now = start;
    ridl_status status = spin_until(awaited, context, end, &now);
    if (status == RIDL_TIMEOUT || now - start > FREE_SPIN)
        allowance_spend(start, MAX(MIN(now, end) - start, 0));
    return status;
}

static ridl_status await_window(struct waiter *waiter, const struct awaited *awaited, void *context,
                                struct window window, int64_t deadline)
{
    int64_t alarm = window.start - allowance_alarm_delay(), now = clock_now();
    if (alarm > now) {
        allowance_spend(now, ALARM_COST);
        ridl_status status = sleep_until(waiter, awaited, context, alarm);
        if (waiter->woke_at >= alarm)
            allowance_note_alarm(waiter->woke_at, waiter->woke_at - alarm);
        if (status != RIDL_TIMEOUT)
            return status;
        waiter->rung = true; /* the lanes are still armed */
        now = waiter->woke_at;
    } else if (window.start > now) {
        allowance_note_alarm(now, window.start - now); /* or too long a delay is never put right */
    }
    return spin_on_credit(awaited, context, now, MIN(window.end, deadline));
}

static struct window window_after(struct waiter *waiter, int64_t now)
{
    struct window window =
        waiter->first_window ? waiter->first_window(waiter, now) : rhythm_forecast(&waiter->rhythm);
    return window.end > now ? window : (struct window){0};
}

static ridl_status wait_automatically(struct waiter *waiter, const struct awaited *awaited,
                                      void *context, int64_t start, int64_t deadline)
{
    ridl_status status = RIDL_TIMEOUT;
    if (waiter->eager && allowance_permits_spin(start))
        status = spin_on_credit(awaited, context, start, MIN(start + LONGEST_BLIND_SPIN, deadline));
    if (status != RIDL_TIMEOUT)
        return status;

    struct window first = window_after(waiter, start);
    for (struct window window = first;
         status == RIDL_TIMEOUT && window.end && window.start < deadline;
         window = window_after(waiter, window.end))
        if (allowance_permits_spin(window.start))
            status = await_window(waiter, awaited, context, window, deadline);
    if (status == RIDL_TIMEOUT)
        status = sleep_until(waiter, awaited, context, deadline);
    int64_t end = clock_now();
    bool was_beat = first.end && end >= first.start;
    waiter->eager = status != RIDL_TIMEOUT && end - start < SHORT_WAIT && !was_beat;
    return status;
}

ridl_status waiter_keep_trying(struct waiter *waiter, const struct awaited *awaited, void *context,
                               int64_t timeout)
{
    int64_t start = clock_now();
    int64_t deadline = time_after(start, timeout);
    if (waiter->mode == RIDL_WAIT_SPIN)
        return spin_until(awaited, context, deadline, &start);
    if (waiter->mode == RIDL_WAIT_SLEEP)
        return sleep_until(waiter, awaited, context, deadline);
    return wait_automatically(waiter, awaited, context, start, deadline);
}
