/* Sends a goal, follows it from the loop, and cancels it on Ctrl-C. */
#include "robonix/prm/base/navigate.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <stdio.h>

static bool done, arrived;

static void on_update(const ridl_update *update, void *node)
{
    if (update->stage == RIDL_ACCEPTED)
        puts("accepted; Ctrl-C cancels");
    if (update->stage != RIDL_DONE)
        return;
    done = true;
    arrived = update->outcome == RIDL_OK;
    if (arrived)
        puts("arrived");
    else if (update->outcome == RIDL_CANCELLED)
        puts("cancelled");
    else
        warnx("%s: %s", ridl_status_name(update->outcome), update->reason);
    ridl_stop(node);
}

int main(int argc, char **argv)
{
    char **arguments = parse_arguments(argc, argv, "X Y", "Sends the base to X, Y, in metres.");
    geometry_msgs_Point target = {.x = parse_number(arguments[0]), .y = parse_number(arguments[1])};

    ridl_node *node;
    check(ridl_node_open("com.example.operator", NULL, &node));
    prm_base_navigate_client *client;
    check(prm_base_navigate_connect(node, "com.example.navigator", NULL, &client));
    check(prm_base_navigate_on_update(client, on_update, node));
    /* Sending never waits, not even for a provider. */
    check(ridl_wait_for_peers(client, 1, RIDL_MS(5000)));
    catch_ctrl_c(node);

    geometry_msgs_PoseStamped *goal;
    check(prm_base_navigate_loan(client, 0, &goal));
    ridl_set_string(goal, &goal->header.frame_id, "map");
    goal->pose.position = target;
    /* 5 s to be accepted, and any time to arrive. */
    ridl_call call;
    check(prm_base_navigate_send(client, goal, RIDL_MS(5000), RIDL_FOREVER, &call));

    check(ridl_spin(node));
    if (!done) {
        /* A cancel is a request. The outcome still comes, and may even be success. */
        check(prm_base_navigate_cancel(client, call));
        check(ridl_spin(node));
    }
    catch_ctrl_c(NULL);
    ridl_node_close(node);
    return arrived ? EXIT_SUCCESS : EXIT_FAILURE;
}
