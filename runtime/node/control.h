/* The process's one control thread, which talks to brokers and peers so that an idle endpoint
 * still makes links. It runs while any node is open, and never runs user code.
 *
 * One lock guards all that it shares with user threads: nodes, endpoints and links. It is never
 * taken in steady state, and never held across a wait. */
#ifndef RIDL_RUNTIME_NODE_CONTROL_H
#define RIDL_RUNTIME_NODE_CONTROL_H

#include "transport/io/loop.h"

struct control_timer {
    void (*fire)(struct control_timer *timer);
    int64_t due; /* 0: not scheduled */
    struct control_timer *next;
};

/* Without the lock. Each successful join has one leave. */
ridl_status control_join(void);
void control_leave(void);

void control_lock(void);
void control_unlock(void);

/* The rest is called under the lock. */

struct io_loop *control_loop(void);

/* Lets go of the lock until control_notify, or false at the deadline. May return early. */
bool control_wait(int64_t deadline);
void control_notify(void);

/* Fires once, on the control thread. One that is already scheduled keeps its time. */
void control_schedule(struct control_timer *timer, int64_t delay);
void control_cancel(struct control_timer *timer);

#endif
