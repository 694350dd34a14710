#include "tests/runtime/broker/by_hand.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static struct child ridld;

static void execute(void *output)
{
    dup2(*(int *)output, STDOUT_FILENO);
    execl(RIDLD, "ridld", (char *)NULL);
}

const char *start_ridld(void)
{
    static char line[512];
    int output[2];
    setenv("RIDL_AUTOSTART", "0", 1);
    assert_equal(pipe2(output, O_CLOEXEC), 0);
    ridld = child_start(execute, &output[1]);
    close(output[1]);
    ssize_t length = read(output[0], line, sizeof line - 1);
    close(output[0]);
    assert_true(length > 0);
    line[length] = '\0';
    return line;
}

void stop_ridld(int signal)
{
    kill(ridld.pid, signal);
    assert_equal(child_wait(ridld), 0);
}

void check_that_the_domain_works(void)
{
    ridl_node *provider = open_node("probe"), *consumer = open_node("viewer");
    Viewer *viewer = connect_frames(consumer, "probe", NULL);
    send_frames(provide_frames(provider, NULL), 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);
    close_node(provider);
    close_node(consumer);
}
