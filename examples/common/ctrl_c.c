#include "ctrl_c.h"

volatile sig_atomic_t interrupted;
static ridl_node *_Atomic node_to_stop;

static void on_signal(int number)
{
    (void)number;
    interrupted = true;
    ridl_stop(node_to_stop);
}

void catch_ctrl_c(ridl_node *node)
{
    node_to_stop = node;
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
