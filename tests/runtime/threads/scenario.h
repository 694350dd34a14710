/* Each scenario uses the library from several threads, as far as its headers allow. Their own
 * flags are relaxed atomics, which order nothing and so hide no race from ThreadSanitizer. */
#ifndef RIDL_TESTS_RUNTIME_THREADS_SCENARIO_H
#define RIDL_TESTS_RUNTIME_THREADS_SCENARIO_H

#include "robonix/prm/camera/depth.h"
#include "trial/errand.h"
#include "trial/feed.h"

#include <stdatomic.h>

#define SCENARIOS(X)                                                                               \
    X(endpoints_and_nodes_open_and_close_at_once)                                                  \
    X(an_endpoint_is_observed_while_it_is_used)                                                    \
    X(peers_are_reported_while_others_use_the_endpoints)                                           \
    X(discovery_goes_on_while_providers_come_and_go)                                               \
    X(samples_are_read_and_released_by_workers)                                                    \
    X(samples_kept_in_a_callback_are_released_by_workers)                                          \
    X(streams_grow_while_readers_come_and_go)                                                      \
    X(goals_are_answered_by_workers)                                                               \
    X(goals_from_a_loop_are_answered_by_workers)                                                   \
    X(a_loop_is_stopped_by_a_thread_or_a_signal)                                                   \
    X(a_node_is_closed_as_soon_as_its_loop_is_stopped)

#define DECLARE(name) void name(void);
SCENARIOS(DECLARE)

#define PATIENCE RIDL_MS(30000)
#define OUTPUT_STREAM (&prm_camera_depth_contract)
#define INPUT_STREAM (&trial_feed_contract)
#define COMMAND (&trial_errand_contract)

/* Every message is one of these, with a number in `height`. */
typedef sensor_msgs_Image Frame;

#define check(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))
#define check_ok(call) check((call) == RIDL_OK)
__attribute__((noreturn)) void fail_at(const char *file, int line, const char *text);

#define peek(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define bump(atomic) atomic_fetch_add_explicit(&(atomic), 1, memory_order_relaxed)

/* The scenario's first node, "robot". */
extern ridl_node *robot;

ridl_node *open_node(const char *name);
void send_number(ridl_publisher *publisher, uint32_t number, size_t size);

/* Runs each in a thread, and returns when all have. */
typedef void task(void);
#define run_together(...) run_tasks((task *[]){__VA_ARGS__, NULL})
void run_tasks(task **tasks);

/* True once the first task of run_together has returned. */
bool is_over(void);

/* A number that no other call gives. */
uint32_t next_number(void);

/* Hands things to workers. Taking gives false once the queue is empty and is_over. */
struct item {
    ridl_call call;
    const Frame *frame;
};
void queue_put(struct item item);
bool queue_take(struct item *item);

#endif
