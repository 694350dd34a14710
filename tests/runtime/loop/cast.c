#include "tests/runtime/loop/cast.h"

#include <poll.h>

bool by_descriptor;

ridl_status step(ridl_node *node)
{
    if (!by_descriptor)
        return ridl_spin_once(node, RIDL_FOREVER);
    struct pollfd watched = {.events = POLLIN};
    assert_ok(ridl_node_fd(node, &watched.fd));
    ridl_status status;
    do {
        assert_true(poll(&watched, 1, PATIENCE / RIDL_MS(1)) != 0);
        status = ridl_spin_once(node, 0);
    } while (status == RIDL_TIMEOUT);
    return status;
}

ridl_status run(ridl_node *node)
{
    if (!by_descriptor)
        return ridl_spin(node);
    ridl_status status;
    while ((status = step(node)) == RIDL_OK)
        continue;
    return status == RIDL_STOPPED ? RIDL_OK : status;
}

void drain(ridl_node *node)
{
    int fd;
    if (by_descriptor)
        assert_ok(ridl_node_fd(node, &fd));
    ridl_status status;
    while ((status = ridl_spin_once(node, 0)) == RIDL_OK)
        continue;
    assert_status(status, RIDL_TIMEOUT, "no callback was due");
}

void count_frame(const Frame *frame, const ridl_sample_info *info, void *count)
{
    assert_equal(frame_number(frame), info->sequence);
    count_tick(count);
}

void count_tick(void *count)
{
    ++*(int *)count;
}

void count_peer(const ridl_peer_event *event, void *count)
{
    *(int *)count += event->matched ? 1 : -1;
}

void note_update(const ridl_update *update, void *last)
{
    *(ridl_update *)last = *update;
}

void stop_node(void *node)
{
    ridl_stop(node);
}

Viewer *count_frames(ridl_node *node, int *count)
{
    Viewer *viewer = connect_frames(node, "camera", NULL);
    assert_ok(prm_camera_depth_on_sample(viewer, count_frame, count));
    return viewer;
}

void answer(ridl_call call, const std_msgs_String *request, void *echo)
{
    std_msgs_String *response;
    assert_ok(system_debug_ping_loan_response(echo, call, 0, &response));
    assert_ok(ridl_copy(response, response, request, request));
    assert_ok(system_debug_ping_reply(echo, call, response));
}

Echo *provide_echo(ridl_node *node)
{
    Echo *echo;
    assert_ok(system_debug_ping_provide(node, NULL, &echo));
    assert_ok(system_debug_ping_on_request(echo, answer, echo));
    return echo;
}

static void run_echo(void *unused)
{
    (void)unused;
    ridl_node *node = open_node("echo");
    provide_echo(node);
    parent_tell(0);
    assert_ok(ridl_spin(node));
}

struct child start_echo(void)
{
    struct child echo = child_start(run_echo, NULL);
    child_hear(echo);
    return echo;
}

Caller *connect_caller(ridl_node *node, const char *provider)
{
    Caller *caller;
    assert_ok(system_debug_ping_connect(node, provider, NULL, &caller));
    assert_ok(ridl_wait_for_peers(caller, 1, PATIENCE));
    return caller;
}

std_msgs_String *loan_text(Caller *caller, const char *text)
{
    std_msgs_String *request;
    assert_ok(system_debug_ping_loan(caller, 0, &request));
    assert_ok(ridl_set_string(request, &request->data, text));
    return request;
}

void send_text(Caller *caller, const char *text, int64_t timeout)
{
    assert_ok(system_debug_ping_send(caller, loan_text(caller, text), timeout, NULL));
}

void send_alert(prm_debug_alerts_publisher *publisher, const char *text)
{
    std_msgs_String *alert;
    assert_ok(prm_debug_alerts_loan(publisher, 0, &alert));
    assert_ok(ridl_set_string(alert, &alert->data, text));
    assert_ok(prm_debug_alerts_publish(publisher, alert));
}
