/* <ridl/binding.h> with no interpreter, so that the sanitizers see it. */
#include "robonix/system/debug/ping.h"
#include "tests/runtime/frames.h"

#include <poll.h>
#include <string.h>

RUNTIME_SUITE(binding);

enum {
    ROOM = 4096,
    MANY = 200 /* enough to go round all of a publisher's slots */
};

static Frame *loan_frame(Camera *camera, uint32_t number)
{
    void *loan;
    assert_ok(ridl_loan((ridl_publisher *)camera, ROOM, &loan));
    fill_frame(loan, number, ROOM);
    return loan;
}

static Viewer *link_viewer(Camera *camera, const ridl_subscriber_options *options)
{
    Viewer *viewer = open_viewer(options);
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    return viewer;
}

TransportTest(binding, a_pinned_loan_stays_and_one_that_may_change_is_sent_as_a_copy)
{
    Camera *camera = open_camera(PUBLISHING(.max_loans = 2));
    Viewer *viewer = link_viewer(camera, NULL);
    for (int may_change = 0; may_change < 2; may_change++) {
        Frame *original = loan_frame(camera, 1);
        uint8_t *pixels = (uint8_t *)ridl_untyped_items(original, &original->data);
        void *sent = original;
        ridl_pin pin;
        assert_ok(ridl_pin_loan(camera, 0, ROOM, may_change, &sent, &pin));
        assert_ok(ridl_publish((ridl_publisher *)camera, sent));
        if (may_change)
            memset(pixels, 7, ROOM);
        assert_frames(viewer, 0, 1, 1);
        uint8_t before[ROOM];
        memcpy(before, pixels, ROOM);
        for (uint32_t number = 2; number < MANY; number++) {
            send_frames(camera, number, number, ROOM);
            assert_frames(viewer, 0, number, number);
        }
        assert_true(memcmp(before, pixels, ROOM) == 0);
        ridl_unpin(camera, pin);
    }
}

TransportTest(binding, a_pinned_answer_outlasts_its_call)
{
    ridl_node *node = open_node("echo");
    ridl_server *server;
    ridl_client *client;
    const ridl_contract *ping = &system_debug_ping_contract;
    assert_ok(ridl_provide_server(node, ping, &(ridl_server_options){.max_holds = 2}, &server));
    assert_ok(ridl_connect_client(node, ping, "echo", NULL, &client));
    assert_ok(ridl_wait_for_peers(client, 1, PATIENCE));
    void *loan;
    const void *request;
    ridl_call asked, call;
    assert_ok(ridl_loan_request(client, 0, &loan));
    assert_ok(ridl_send_request(client, loan, PATIENCE, RIDL_FOREVER, &asked));
    assert_ok(ridl_take_request(server, PATIENCE, &call, &request));
    assert_ok(ridl_loan_result(server, call, 0, &loan));
    std_msgs_String *answer = loan;
    assert_ok(ridl_set_string(answer, &answer->data, "pong"));
    char *text = ridl_untyped_items(answer, &answer->data);
    ridl_pin pin;
    assert_ok(ridl_pin_loan(server, call, 0, true, &loan, &pin));
    *text = 'g';
    assert_ok(ridl_finish(server, call, RIDL_OK, loan));
    ridl_update update;
    assert_ok(ridl_next_update(client, asked, PATIENCE, &update));
    const std_msgs_String *reply = update.message;
    assert_same_text(ridl_string(reply, &reply->data), "pong");
    ridl_retire(client);
    ridl_retire(server);
    assert_same_text(text, "gong");
    ridl_unpin(server, pin);
    assert_ok(ridl_release_request(server, call));
    ridl_close(client);
    ridl_close(server);
}

TransportTest(binding, a_retired_reader_keeps_its_sample_and_holds_nobody_back)
{
    Camera *camera = open_camera(PUBLISHING(.timeout = PATIENCE));
    Viewer *viewer = link_viewer(camera, SUBSCRIBING(.lossless = true));
    send_frames(camera, 1, 1, ROOM);
    const Frame *held = hold_frame(viewer);
    ridl_retire(viewer);
    send_frames(camera, 2, MANY, ROOM);
    assert_equal(frame_number(held), 1);
    const void *start;
    size_t size = ridl_message_span(held, &start);
    const char *end = (const char *)ridl_items(held, &held->data) + ROOM;
    assert_true(start < (const void *)held && (const char *)start + size >= end);
    ridl_close(viewer);
}

TransportTest(binding, an_armed_descriptor_wakes_for_a_sample)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = link_viewer(camera, NULL);
    struct pollfd bell = {.events = POLLIN};
    int64_t due;
    assert_ok(ridl_arm(viewer, &bell.fd, &due));
    assert_equal(try_take(viewer, 0), RIDL_TIMEOUT);
    send_frames(camera, 1, 1, SMALL);
    assert_equal(poll(&bell, 1, (int)(PATIENCE / RIDL_MS(1))), 1);
    assert_frames(viewer, 0, 1, 1);
}

Test(binding, a_parsed_type_has_its_constants)
{
    const char text[] = "int8 LEAST=-3\nint8 level\n";
    const ridl_type *type;
    ridl_field constant;
    assert_ok(ridl_type_parse("trial/Level", text, strlen(text), &type));
    assert_true(ridl_loaded_constant(type, 0, &constant));
    assert_same_text(constant.name, "LEAST");
    assert_true(*(const int8_t *)constant.defaults == -3);
    assert_true(!ridl_loaded_constant(type, 1, &constant));
    ridl_type_free(type);
}

ZeroCopyTest(binding, a_publish_that_waits_is_continued_or_abandoned)
{
    Camera *camera = open_camera(PUBLISHING(.timeout = PATIENCE, .max_loans = 1));
    Viewer *viewer = link_viewer(camera, SUBSCRIBING(.lossless = true, .depth = 1));
    ridl_publisher *publisher = (ridl_publisher *)camera;
    ridl_sending sending;
    assert_ok(ridl_begin_publish(publisher, loan_frame(camera, 1), &sending));
    for (int i = 0; i < MANY; i++) {
        assert_equal(ridl_begin_publish(publisher, loan_frame(camera, 9), &sending), RIDL_TIMEOUT);
        ridl_abandon_publish(publisher, &sending);
    }
    assert_equal(ridl_begin_publish(publisher, loan_frame(camera, 2), &sending), RIDL_TIMEOUT);
    assert_equal(ridl_continue_publish(publisher, &sending, RIDL_MS(1)), RIDL_TIMEOUT);
    assert_frames(viewer, 0, 1, 1);
    assert_ok(ridl_continue_publish(publisher, &sending, PATIENCE));
    assert_frames(viewer, 0, 2, 2);
}
