/* One thread takes samples, from writers that come and go, and others read and release them. */
#include "tests/runtime/threads/scenario.h"

#include <sched.h>

enum {
    LIVES = 5,
    SAMPLES_EACH = 300,
    SAMPLES = 2 * LIVES * SAMPLES_EACH
};

static ridl_subscriber *subscriber;
static uint32_t taken;
static atomic_uint released;

static void write_samples(void)
{
    for (int life = 0; life < LIVES; life++) {
        ridl_node *node = open_node("writer");
        ridl_publisher *writer;
        check_ok(ridl_connect_publisher(node, INPUT_STREAM, "robot",
                                        &(ridl_publisher_options){.timeout = PATIENCE}, &writer));
        check_ok(ridl_wait_for_peers(writer, 1, PATIENCE));
        for (uint32_t number = 1; number <= SAMPLES_EACH; number++)
            send_number(writer, number, (size_t)number * 100);
        ridl_node_close(node);
    }
}

static void read_and_release(void)
{
    for (struct item item; queue_take(&item); bump(released)) {
        const Frame *frame = item.frame;
        ridl_sample_info info = ridl_info(subscriber, frame);
        check(info.sequence == frame->height && strcmp(info.sender, "writer") == 0);
        Frame *clone = ridl_clone(frame);
        check(ridl_items(clone, &clone->data)[frame->data.count - 1] == (uint8_t)frame->height);
        ridl_free(clone);
        check_ok(ridl_release(subscriber, frame));
    }
}

static void take_samples(void)
{
    while (taken < SAMPLES) {
        const void *frame;
        ridl_status status = ridl_take(subscriber, PATIENCE, &frame);
        if (status == RIDL_LIMIT) {
            sched_yield();
            continue;
        }
        check_ok(status);
        queue_put((struct item){.frame = frame});
        taken++;
    }
}

static void keep_sample(const void *frame, const ridl_sample_info *info, void *unused)
{
    (void)unused;
    check_ok(ridl_keep(subscriber));
    queue_put((struct item){.frame = frame});
    check(info->lost == 0);
    taken++;
}

/* With every hold in use, only a worker's release can wake it. */
static void spin_for_samples(void)
{
    check_ok(ridl_on_sample(subscriber, keep_sample, NULL));
    while (taken < SAMPLES)
        check_ok(ridl_spin_once(robot, PATIENCE));
}

static void run_with(task *taker)
{
    check_ok(ridl_provide_subscriber(robot, INPUT_STREAM, &(ridl_subscriber_options){.depth = 16},
                                     &subscriber));
    run_together(taker, write_samples, write_samples, read_and_release, read_and_release);
    check(peek(released) == SAMPLES);
}

void samples_are_read_and_released_by_workers(void)
{
    run_with(take_samples);
}

void samples_kept_in_a_callback_are_released_by_workers(void)
{
    run_with(spin_for_samples);
}
