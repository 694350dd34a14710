#include "tests/support/child.h"

#include <criterion/criterion.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_CHILDREN = 128
};

static pid_t living[MOST_CHILDREN];
static int parent_socket = -1;

static pid_t *place_of(pid_t pid)
{
    size_t i = 0;
    while (i < MOST_CHILDREN && living[i] != pid)
        i++;
    cr_assert(i < MOST_CHILDREN);
    return &living[i];
}

struct child child_start(void (*run)(void *argument), void *argument)
{
    int ends[2];
    cr_assert(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0);
    pid_t *place = place_of(0);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        parent_socket = ends[1];
        run(argument);
        _exit(0);
    }
    close(ends[1]);
    cr_assert(pid > 0);
    *place = pid;
    return (struct child){pid, ends[0]};
}

int child_wait(struct child child)
{
    int status;
    cr_assert(waitpid(child.pid, &status, 0) == child.pid);
    *place_of(child.pid) = 0;
    close(child.socket);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void child_kill(struct child child)
{
    kill(child.pid, SIGKILL);
    cr_assert(child_wait(child) == 128 + SIGKILL, "the child had already ended");
}

void children_kill(void)
{
    for (size_t i = 0; i < MOST_CHILDREN; i++) {
        if (living[i] && kill(living[i], SIGKILL) == 0)
            waitpid(living[i], NULL, 0);
        living[i] = 0;
    }
}

void child_pause(struct child child)
{
    int status;
    kill(child.pid, SIGSTOP);
    cr_assert(waitpid(child.pid, &status, WUNTRACED) == child.pid && WIFSTOPPED(status));
}

void child_resume(struct child child)
{
    kill(child.pid, SIGCONT);
}

void child_tell(struct child child, uint64_t value)
{
    cr_assert(send(child.socket, &value, sizeof value, MSG_NOSIGNAL) == sizeof value);
}

uint64_t child_hear(struct child child)
{
    uint64_t value;
    cr_assert(TEMP_FAILURE_RETRY(read(child.socket, &value, sizeof value)) == sizeof value,
              "the child ended early");
    return value;
}

bool is_child(void)
{
    return parent_socket >= 0;
}

void parent_tell(uint64_t value)
{
    child_check(write(parent_socket, &value, sizeof value) == sizeof value);
}

uint64_t parent_hear(void)
{
    uint64_t value;
    child_check(TEMP_FAILURE_RETRY(read(parent_socket, &value, sizeof value)) == sizeof value);
    return value;
}

void child_fail(const char *text, const char *file, int line)
{
    dprintf(STDERR_FILENO, "%s:%d: in a child: %s is false; last error: %s\n", file, line, text,
            ridl_last_error());
    _exit(1);
}
