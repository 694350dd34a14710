#include "runtime/protocol/message.h"
#include "tests/runtime/call/calls.h"

#include <unistd.h>

static const ridl_survey *survey;
static ridl_node *inspector;

static void close_suite(void)
{
    ridl_survey_free(survey);
    fixture_close();
}

TestSuite(inspect, .init = fixture_open, .fini = close_suite);

/* From a new survey: the first endpoint of that node. */
static const ridl_endpoint_report *look_at(const char *node)
{
    inspector = inspector ? inspector : open_node("inspector");
    ridl_survey_free(survey);
    assert_ok(ridl_inspect(inspector, RIDL_FOREVER, &survey));
    for (size_t i = 0; i < survey->endpoint_count; i++)
        if (strcmp(survey->endpoints[i].node->name, node) == 0)
            return &survey->endpoints[i];
    check_fail(__FILE__, __LINE__, "the survey has no endpoint of '%s'", node);
}

TransportTest(inspect, tells_a_channels_flow_and_how_its_reader_keeps_up)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true));
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    assert_equal(look_at("viewer")->link.latency, RIDL_UNKNOWN);
    int64_t start = clock_now();
    send_frames(camera, 1, 7, 4 * KIB);
    assert_frames(viewer, 0, 1, 1);
    hold_frame(viewer);
    hold_frame(viewer);
    int64_t most = clock_now() - start + RIDL_US(1);

    const ridl_endpoint_report *reader = look_at("viewer"), *provider = reader->provider;
    assert_true(provider && provider->provides && provider->node->pid == getpid());
    assert_same_text(provider->channel, ridl_channel(camera));
    assert_same_text(reader->link.transport, ridl_transport(viewer));
    assert_same_text(reader->link.why, "both ends asked for it");
    assert_equal(provider->sequence, 7);
    assert_true(provider->bytes > 7 * 4096 && provider->bytes < 7 * 4500);
    assert_true(is_on_ports() ? provider->memory == RIDL_UNKNOWN
                              : provider->memory >= provider->bytes);
    assert_true(reader->link.lossless && reader->link.latency > 0 && reader->link.latency < most);
    assert_equal(reader->link.lag, 4);
    assert_equal(reader->link.held, 2);
    assert_equal(reader->link.lost, 0);
    assert_equal(survey->node_count, 3);
}

Test(inspect, counts_a_readers_loss)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(SUBSCRIBING(.depth = 4));
    send_frames(camera, 1, 10, SMALL);
    assert_frames(viewer, 6, 7, 10);
    assert_equal(look_at("viewer")->link.lost, 6);
}

Test(inspect, does_not_wait_for_a_paused_node_and_still_tells_its_lag)
{
    Camera *camera = open_camera(NULL);
    struct child viewer = start_viewer((ridl_subscriber_options){0});
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    child_pause(viewer);
    send_frames(camera, 1, 5, SMALL);
    const ridl_endpoint_report *reader = look_at("viewer");
    assert_true(reader->node->presence == RIDL_PAUSED && reader->node->pid == viewer.pid);
    assert_same_text(reader->link.transport, "shm");
    assert_equal(reader->link.lag, 5);
    assert_equal(reader->link.lost, RIDL_UNKNOWN);
    child_resume(viewer);
    assert_equal(look_at("viewer")->node->presence, RIDL_ANSWERED);
    child_kill(viewer);
}

Test(inspect, gives_up_on_a_node_that_does_not_answer)
{
    inspector = open_node("inspector");
    struct broker_message hello = {.version = PROTOCOL_VERSION, .verb = VERB_HELLO, .node = "deaf"};
    int deaf = test_domain_dial();
    assert_equal(write(deaf, &hello, sizeof hello), sizeof hello);
    assert_equal(read(deaf, &hello, sizeof hello), sizeof hello);
    assert_ok(ridl_inspect(inspector, BRIEF, &survey));
    assert_same_text(survey->nodes[0].name, "deaf");
    assert_equal(survey->nodes[0].presence, RIDL_SILENT);
    close(deaf);
}

Test(inspect, says_why_a_consumer_has_no_link)
{
    connect_frames(open_node("lost"), "camara", NULL);
    assert_equal(look_at("lost")->status, RIDL_NO_PROVIDER);
    ridl_contract newer = prm_camera_depth_contract;
    newer.major_version++;
    ridl_subscriber *subscriber;
    assert_ok(ridl_connect_subscriber(open_node("newer"), &newer, NULL, NULL, &subscriber));
    connect_frames(open_node("picky"), NULL, SUBSCRIBING(.transport = "iceoryx"));
    open_camera(NULL);

    assert_contains(look_at("lost")->reason,
                    "no node 'camara' provides robonix/prm/camera/depth, but 'camera' does");
    assert_contains(look_at("newer")->reason, "is version 1.0 in provider 'camera', but 2.0");
    assert_eventually(look_at("picky")->status == RIDL_MISMATCH);
    assert_contains(look_at("picky")->reason, "asks for the transport 'iceoryx'");
    assert_true(!look_at("picky")->provider);
    ridl_close(subscriber);
}

Test(inspect, says_why_auto_fell_back)
{
    setenv("RIDL_TRANSPORT", "auto", 1);
    setenv("RIDL_POOLS", "/no/such/pools.toml", 1);
    skip_without_namespaces();
    Camera *camera = open_camera(NULL);
    open_viewer(NULL);
    send_frames(camera, 1, 1, SMALL);
    const ridl_link_report *link = &look_at("viewer")->link;
    assert_true(link->fell_back);
    assert_same_text(link->transport, "shm");
    assert_contains(link->why, "/no/such/pools.toml");
}

Test(inspect, counts_a_servers_requests_and_open_calls)
{
    open_pair(QUERY, NULL);
    for (uint32_t number = 1; number <= 3; number++)
        send_call(number);
    finish(take_call(1), RIDL_OK, 1);
    take_call(2);
    const ridl_endpoint_report *caller = look_at("client");
    assert_equal(caller->provider->sequence, 2);
    assert_equal(caller->link.lag, 1);
    assert_equal(caller->link.held, 1);
    assert_true(caller->provider->memory > caller->memory && caller->memory > 0);
}
