/* The two ways to run a node's loop, and simple endpoints to put in it. */
#ifndef RIDL_TESTS_RUNTIME_LOOP_CAST_H
#define RIDL_TESTS_RUNTIME_LOOP_CAST_H

#include "robonix/prm/base/navigate.h"
#include "robonix/prm/debug/alerts.h"
#include "robonix/system/debug/ping.h"
#include "tests/runtime/frames.h"

/* Like Test, and gives suite/name_by_spin and suite/name_by_descriptor. */
#define LoopTest(suite, name)                                                                      \
    static void name(void);                                                                        \
    Test(suite, name##_by_spin)                                                                    \
    {                                                                                              \
        name();                                                                                    \
    }                                                                                              \
    Test(suite, name##_by_descriptor)                                                              \
    {                                                                                              \
        by_descriptor = true;                                                                      \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)

extern bool by_descriptor;

/* ridl_spin and ridl_spin_once, or their like through the descriptor. Neither has a timeout, whose
 * last look would hide a lost wake-up. */
ridl_status run(ridl_node *node);
ridl_status step(ridl_node *node);

#define run_until(node, condition)                                                                 \
    while (!(condition))                                                                           \
    assert_ok(step(node))

/* Runs whatever is ready now. */
void drain(ridl_node *node);

/* Callbacks whose `user` is an int. */
void count_frame(const Frame *frame, const ridl_sample_info *info, void *count);
void count_tick(void *count);
void count_peer(const ridl_peer_event *event, void *count);

/* A callback whose `user` is a ridl_update; it leaves the last one there. */
void note_update(const ridl_update *update, void *last);

/* A timer's callback whose `user` is a node. */
void stop_node(void *node);

/* A viewer of the node "camera" that counts its frames. */
Viewer *count_frames(ridl_node *node, int *count);

typedef system_debug_ping_server Echo;
typedef system_debug_ping_client Caller;

/* It answers each request with that request's text, from its node's loop. */
Echo *provide_echo(ridl_node *node);
void answer(ridl_call call, const std_msgs_String *request, void *echo);

/* A process whose node "echo" does that, by the time that this returns. */
struct child start_echo(void);

/* Returns once it is linked. */
Caller *connect_caller(ridl_node *node, const char *provider);
std_msgs_String *loan_text(Caller *caller, const char *text);
void send_text(Caller *caller, const char *text, int64_t timeout);

void send_alert(prm_debug_alerts_publisher *publisher, const char *text);

#endif
