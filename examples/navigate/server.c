/* Runs an interruptible command from the loop: one callback takes goals, a timer drives, and
 * another callback hears of cancels. */
#include "robonix/prm/base/navigate.h"

#include "examples/common/arguments.h"
#include "examples/common/check.h"
#include "examples/common/ctrl_c.h"

#include <math.h>
#include <stdio.h>

#define STEP_TIME RIDL_MS(50)
#define STEP_METRES 0.05

static prm_base_navigate_server *server;
static ridl_call current; /* 0 while the base is at rest */
static geometry_msgs_Point position, target;

static void on_goal(ridl_call call, const geometry_msgs_PoseStamped *goal, void *user)
{
    (void)user;
    if (current) {
        check(prm_base_navigate_reject(server, call, "the base is busy with another goal"));
    } else if (strcmp(ridl_string(goal, &goal->header.frame_id), "map") != 0) {
        check(prm_base_navigate_reject(server, call, "goals must be in the frame 'map'"));
    } else if (prm_base_navigate_accept(server, call) == RIDL_OK) {
        /* Only now may the base move: accepting fails if the client has given up. */
        current = call;
        target = goal->pose.position;
        printf("driving to %.2f, %.2f\n", target.x, target.y);
    }
}

static void finish(ridl_status outcome, const char *word)
{
    printf("%s at %.2f, %.2f\n", word, position.x, position.y);
    check(prm_base_navigate_finish(server, current, outcome));
    current = 0;
}

static void on_step(void *user)
{
    (void)user;
    if (!current)
        return;
    double dx = target.x - position.x, dy = target.y - position.y, distance = hypot(dx, dy);
    if (distance <= STEP_METRES) {
        position = target;
        finish(RIDL_OK, "arrived");
    } else {
        position.x += STEP_METRES * dx / distance;
        position.y += STEP_METRES * dy / distance;
    }
}

/* The client asked, or died. */
static void on_cancel(ridl_call call, void *user)
{
    (void)user;
    if (call == current)
        finish(RIDL_CANCELLED, "cancelled");
}

int main(int argc, char **argv)
{
    parse_arguments(argc, argv, NULL, "Drives to one goal at a time at 1 m/s, until Ctrl-C.");

    ridl_node *node;
    check(ridl_node_open("com.example.navigator", NULL, &node));
    check(prm_base_navigate_provide(node, NULL, &server));
    check(prm_base_navigate_on_request(server, on_goal, NULL));
    check(prm_base_navigate_on_cancel(server, on_cancel, NULL));
    check(ridl_timer_open(node, STEP_TIME, on_step, NULL, NULL));
    catch_ctrl_c(node);
    printf("providing %s\n", ridl_channel(server));

    check(ridl_spin(node));
    catch_ctrl_c(NULL);
    if (current)
        check(prm_base_navigate_fail(server, current, "the navigator is shutting down"));
    ridl_node_close(node);
    return EXIT_SUCCESS;
}
