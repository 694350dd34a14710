#include "robonix/hal/localization/pose.h"
#include "tests/runtime/frames.h"
#include "tests/support/cost.h"

RUNTIME_SUITE(steady);

static struct stream {
    const ridl_contract *contract;
    size_t size;
    int burst; /* longer than the depth */
    bool lossless;
} stream;
static ridl_publisher *publisher;
static ridl_subscriber *subscriber;

static void send_one(void)
{
    void *loan;
    assert_ok(ridl_loan(publisher, stream.size, &loan));
    std_msgs_Header *header = loan; /* both types begin with one */
    assert_ok(ridl_set_string(loan, &header->frame_id, "map"));
    assert_true(!stream.size || ridl_alloc(loan, &((Frame *)loan)->data, stream.size));
    assert_ok(ridl_publish(publisher, loan));
}

static const void *take_one(void)
{
    const void *sample;
    assert_ok(ridl_take(subscriber, 0, &sample));
    assert_true(ridl_info(subscriber, sample).sequence > 0);
    return sample;
}

/* The reader keeps up for a while, polls in vain, and then holds a sample and falls behind. */
static void stream_for_a_while(void)
{
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < stream.burst; i++) {
            send_one();
            assert_ok(ridl_release(subscriber, take_one()));
        }
        const void *sample;
        assert_status(ridl_take(subscriber, 0, &sample), RIDL_TIMEOUT, NULL);
        send_one();
        const void *held = take_one();
        for (int i = 0; i < (stream.lossless ? 8 : stream.burst); i++)
            send_one();
        assert_ok(ridl_release(subscriber, held));
        while (ridl_take(subscriber, 0, &sample) == RIDL_OK)
            assert_ok(ridl_release(subscriber, sample));
    }
}

static void open_stream(void)
{
    ridl_node *node = open_node("robot");
    assert_ok(ridl_provide_publisher(node, stream.contract, NULL, &publisher));
    assert_ok(ridl_connect_subscriber(node, stream.contract, NULL,
                                      SUBSCRIBING(.lossless = stream.lossless), &subscriber));
}

/* The control thread may still be telling the reader of slabs, which takes the lock. */
static void warm_up(void)
{
    open_stream();
    stream_for_a_while();
    ridl_channel(subscriber);
    stream_for_a_while();
}

static void check_free_of_cost(struct stream chosen)
{
    stream = chosen;
    for (int lossless = 0; lossless <= 1; lossless++) {
        stream.lossless = lossless;
        struct cost cost = cost_of(warm_up, stream_for_a_while);
        assert_equal(cost.system_call, NO_SYSTEM_CALL);
        assert_equal(cost.allocations, 0);
    }
}

static const struct stream poses = {&hal_localization_pose_contract, 0, 1500, false};

ZeroCopyTest(steady, poses_need_no_allocation_and_no_system_call)
{
    check_free_of_cost(poses);
}

SharedRingTest(steady, depth_frames_need_no_allocation_and_no_system_call)
{
    check_free_of_cost((struct stream){&prm_camera_depth_contract, VGA, 100, false});
}

static void wait_in_vain(void)
{
    ridl_take(subscriber, RIDL_MS(1), &(const void *){NULL});
}

Test(steady, a_system_call_in_the_library_would_be_seen)
{
    stream = poses;
    assert_true(cost_of(warm_up, wait_in_vain).system_call != NO_SYSTEM_CALL);
}

static void clone_one(void)
{
    send_one();
    ridl_free(ridl_clone_message(take_one()));
}

static void warm_up_the_heap(void)
{
    warm_up();
    clone_one();
}

Test(steady, an_allocation_in_the_library_would_be_seen)
{
    stream = poses;
    assert_equal(cost_of(warm_up_the_heap, clone_one).allocations, 2);
}
