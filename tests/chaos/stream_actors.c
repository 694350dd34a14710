/* A frame's number is its sequence number, and its width is the life of its publisher. */
#include "tests/chaos/actors.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
    ORPHAN_SECONDS = 60, /* should its test fail before ending it */
    MOST_HOLDS = 7
};

/* A forked child has none of its parent's other threads, so what they hold would look leaked. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return is_child();
}

static void fork_child(struct actor *actor, ridl_node *node)
{
    actor->record->must_fork = false;
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0) {
        int status = 0;
        if (!actor->child_stays)
            assert_equal(waitpid(child, &status, 0), child);
        assert_equal(status, 0);
        actor->record->forked = child;
        return;
    }
    if (actor->child_stays)
        sleep(ORPHAN_SECONDS);
    if (random_below(2))
        close_node(node);
    exit(0);
}

static size_t next_size(const struct actor *actor)
{
    return actor->grows && random_below(16) == 0 ? KIB << random_below(9) : actor->size;
}

void publish_frames(struct actor *actor, ridl_node *node)
{
    struct record *record = actor->record;
    Camera *camera = provide_frames(node, PUBLISHING(.timeout = RIDL_FOREVER));
    record->is_ready = true;
    for (uint32_t number = 1; !record->must_stop; number++) {
        int64_t next = clock_now() + actor->period;
        size_t size = next_size(actor);
        Frame *frame;
        assert_ok(prm_camera_depth_loan(camera, size, &frame));
        assert_true(frame);
        fill_frame(frame, number, size);
        frame->width = actor->life;
        if (record->must_fork)
            fork_child(actor, node);
        assert_ok(prm_camera_depth_publish(camera, frame));
        record->done++;
        note_time(&record->done_at);
        if (number == actor->last)
            _exit(0);
        /* Up to 1,024 unread events are kept, which would look like a leak. */
        while (actor->period && ridl_next_peer_event(camera, &(ridl_peer_event){0}) == RIDL_OK)
            continue;
        sleep_for(next - clock_now());
    }
}

struct hold {
    const Frame *frame;
    uint32_t life, number;
};

/* Within one life of a publisher, the loss that is told is exactly the gap. */
static struct hold check_next(Viewer *viewer, const Frame *frame, struct hold previous)
{
    assert_true(frame);
    struct hold next = {frame, frame->width, frame_number(frame)};
    ridl_sample_info info = ridl_info(viewer, frame);
    assert_equal(info.sequence, next.number);
    assert_true(next.life >= previous.life);
    if (next.life == previous.life)
        assert_equal(next.number, previous.number + info.lost + 1);
    return next;
}

static void check_and_release(Viewer *viewer, struct hold *hold)
{
    if (!hold->frame)
        return;
    assert_equal(frame_number(hold->frame), hold->number);
    assert_equal(hold->frame->width, hold->life);
    assert_ok(prm_camera_depth_release(viewer, hold->frame));
}

void read_frames(struct actor *actor, ridl_node *node)
{
    struct record *record = actor->record;
    Viewer *viewer = connect_frames(node, actor->name, SUBSCRIBING(.lossless = actor->lossless));
    record->is_ready = true;
    struct hold holds[MOST_HOLDS] = {0}, last = {0};
    for (uint32_t taken = 0; !record->must_stop;) {
        const Frame *frame;
        ridl_status status = prm_camera_depth_take(viewer, TICK, &frame);
        if (status == RIDL_PEER_LOST)
            note_time(&record->bereft_at);
        if (status == RIDL_PEER_LOST || status == RIDL_TIMEOUT)
            continue;
        assert_ok(status);
        last = check_next(viewer, frame, last);
        record->lost += ridl_info(viewer, frame).lost;
        if (actor->holds) {
            struct hold *oldest = &holds[taken++ % actor->holds];
            check_and_release(viewer, oldest);
            *oldest = last;
        } else {
            assert_ok(prm_camera_depth_release(viewer, frame));
        }
        record->source = last.life;
        record->done++;
    }
}
