/* The node `robot`, which provides a channel of every kind, and prints what it is told to do. */
#include "tests/bridge/pattern.h"

#include "robonix/hal/localization/pose.h"
#include "robonix/prm/base/navigate.h"
#include "robonix/prm/camera/depth.h"
#include "robonix/prm/camera/intrinsics.h"
#include "robonix/prm/debug/alerts.h"
#include "robonix/system/debug/ping.h"
#include "test/bridge/count.h"
#include "test/bridge/power.h"

#include <stdio.h>
#include <stdlib.h>

static system_debug_ping_server *ping;
static test_bridge_power_server *power;
static prm_base_navigate_server *navigate;
static test_bridge_count_server *count;

static void must(ridl_status status)
{
    if (status == RIDL_OK)
        return;
    printf("robot: %s\n", ridl_last_error());
    exit(1);
}

static void send_pose(void *publisher)
{
    static int32_t number;
    geometry_msgs_PoseStamped *pose;
    must(hal_localization_pose_loan(publisher, 0, &pose));
    pose->header.stamp.sec = ++number;
    ridl_set_string(pose, &pose->header.frame_id, "map");
    pose->pose.position.y = number / 4.0;
    must(hal_localization_pose_publish(publisher, pose));
}

static void send_depth(void *publisher)
{
    static int32_t number;
    sensor_msgs_Image *image;
    if (!ridl_peer_count(publisher))
        return;
    must(prm_camera_depth_loan(publisher, FRAME_BYTES, &image));
    image->header.stamp.sec = ++number;
    image->width = FRAME_WIDTH;
    ridl_set_string(image, &image->encoding, "32FC1");
    fill_frame(ridl_alloc(image, &image->data, FRAME_BYTES), number);
    must(prm_camera_depth_publish(publisher, image));
}

static void on_alert(const std_msgs_String *alert, const ridl_sample_info *info, void *user)
{
    (void)info, (void)user;
    printf("alert %s\n", ridl_string(alert, &alert->data));
}

static void on_ping(ridl_call call, const std_msgs_String *request, void *user)
{
    (void)user;
    const char *text = ridl_string(request, &request->data);
    std_msgs_String *response;
    if (strcmp(text, "fail") == 0) {
        must(system_debug_ping_fail(ping, call, "as you wish"));
    } else if (strcmp(text, "ignore") != 0) {
        must(system_debug_ping_loan_response(ping, call, strlen(text), &response));
        ridl_set_string(response, &response->data, text);
        must(system_debug_ping_reply(ping, call, response));
    }
}

static void on_power(ridl_call call, const std_srvs_SetBool_Request *request, void *user)
{
    (void)user;
    std_srvs_SetBool_Response *response;
    if (!request->data) {
        must(test_bridge_power_fail(power, call, "it stays on"));
        return;
    }
    must(test_bridge_power_loan_response(power, call, 0, &response));
    response->success = true;
    ridl_set_string(response, &response->message, "powered");
    must(test_bridge_power_reply(power, call, response));
}

/* Below 0 is rejected, 0 is reached at once, and the rest never. */
static void on_navigate(ridl_call call, const geometry_msgs_PoseStamped *goal, void *user)
{
    (void)user;
    double x = goal->pose.position.x;
    printf("goal %g\n", x);
    if (x < 0)
        must(prm_base_navigate_reject(navigate, call, "off the map"));
    else if (prm_base_navigate_accept(navigate, call) == RIDL_OK && x == 0)
        must(prm_base_navigate_finish(navigate, call, RIDL_OK));
}

static void on_cancel(ridl_call call, void *server)
{
    puts("stopped");
    must(ridl_finish(server, call, RIDL_CANCELLED, NULL));
}

static void on_count(ridl_call call, const test_bridge_Count_Goal *goal, void *user)
{
    (void)user;
    if (goal->up_to < 0) {
        must(test_bridge_count_reject(count, call, "too low"));
        return;
    }
    if (test_bridge_count_accept(count, call) != RIDL_OK || goal->up_to == 0)
        return;
    test_bridge_Count_Result *result;
    must(test_bridge_count_loan_result(count, call, RIDL_ROOM(int32_t, goal->up_to), &result));
    int32_t *numbers = ridl_alloc(result, &result->numbers, (size_t)goal->up_to);
    for (int32_t i = 0; i < goal->up_to; i++) {
        test_bridge_Count_Feedback *step;
        must(test_bridge_count_loan_progress(count, call, 0, &step));
        step->number = numbers[i] = i + 1;
        must(test_bridge_count_progress(count, call, step));
    }
    ridl_set_string(result, &result->word, "done");
    result->half = goal->up_to / 2.0;
    must(test_bridge_count_finish(count, call, RIDL_OK, result));
}

static void provide_streams(ridl_node *node)
{
    hal_localization_pose_publisher *pose;
    prm_camera_depth_publisher *depth;
    prm_camera_intrinsics_publisher *intrinsics;
    prm_debug_alerts_subscriber *alerts;
    sensor_msgs_CameraInfo *info;
    must(hal_localization_pose_provide(node, &(ridl_publisher_options){.depth = 8000}, &pose));
    must(ridl_timer_open(node, RIDL_MS(1), send_pose, pose, NULL));
    must(prm_camera_depth_provide(node, &(ridl_publisher_options){.depth = 64}, &depth));
    must(ridl_timer_open(node, RIDL_MS(1000) / 30, send_depth, depth, NULL));
    must(prm_camera_intrinsics_provide(node, NULL, &intrinsics));
    must(prm_camera_intrinsics_loan(intrinsics, 0, &info));
    info->width = FRAME_WIDTH;
    must(prm_camera_intrinsics_publish(intrinsics, info));
    must(prm_debug_alerts_provide(node, NULL, &alerts));
    must(prm_debug_alerts_on_sample(alerts, on_alert, NULL));
}

int main(void)
{
    ridl_node *node;
    setlinebuf(stdout);
    must(ridl_node_open("robot", NULL, &node));
    provide_streams(node);
    must(system_debug_ping_provide(node, NULL, &ping));
    must(system_debug_ping_on_request(ping, on_ping, NULL));
    must(test_bridge_power_provide(node, NULL, &power));
    must(test_bridge_power_on_request(power, on_power, NULL));
    must(prm_base_navigate_provide(node, NULL, &navigate));
    must(prm_base_navigate_on_request(navigate, on_navigate, NULL));
    must(prm_base_navigate_on_cancel(navigate, on_cancel, navigate));
    must(test_bridge_count_provide(node, NULL, &count));
    must(test_bridge_count_on_request(count, on_count, NULL));
    must(test_bridge_count_on_cancel(count, on_cancel, count));
    puts("ready");
    must(ridl_spin(node));
}
