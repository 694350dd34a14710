#include "tests/support/child.h"

#include "tests/support/checks.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_CHILDREN = 128,
    MOST_FORK_TRIES = 200
};

static pid_t living[MOST_CHILDREN];
static int parent_socket = -1;

static pid_t *place_of(pid_t pid)
{
    size_t i = 0;
    while (i < MOST_CHILDREN && living[i] != pid)
        i++;
    assert_true(i < MOST_CHILDREN);
    return &living[i];
}

#ifdef __SANITIZE_ADDRESS__
/* How often the other threads have gone to sleep, or -1 if one is awake now. */
static long others_sleeps(void)
{
    glob_t tasks = {0};
    long sleeps = 0, awake = 0;
    glob("/proc/self/task/*/status", 0, NULL, &tasks);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char text[4096] = "";
        int file = open(tasks.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        const char *count =
            read(file, text, sizeof text - 1) > 0 ? strstr(text, "\nvoluntary") : NULL;
        close(file);
        if (count && strstr(text, "State:\tS"))
            sleeps += strtol(strchr(count, ':') + 1, NULL, 10);
        else
            awake++;
    }
    globfree(&tasks);
    return awake > 1 ? -1 : sleeps;
}

/* gcc's ASan does not guard its allocator across fork, so a child that was forked while another
 * thread was in malloc hangs. Only a child forked while all others slept is let go on. */
static pid_t fork_safely(const int ends[2])
{
    for (int tries = 0;; tries++) {
        char go = 0;
        long before = others_sleeps();
        bool is_last = tries == MOST_FORK_TRIES;
        if (before < 0 && !is_last) {
            usleep(500);
            continue;
        }
        pid_t pid = fork();
        if (pid == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            TEMP_FAILURE_RETRY(read(ends[1], &go, 1));
        }
        if (pid <= 0 || ((is_last || others_sleeps() == before) && write(ends[0], &go, 1) == 1))
            return pid;
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
}
#else
static pid_t fork_safely(const int ends[2])
{
    (void)ends;
    return fork();
}
#endif

struct child child_start(void (*run)(void *argument), void *argument)
{
    int ends[2];
    assert_true(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0);
    pid_t *place = place_of(0);
    pid_t pid = fork_safely(ends);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        parent_socket = ends[1];
        memset(living, 0, sizeof living);
        run(argument);
        _exit(0);
    }
    close(ends[1]);
    assert_true(pid > 0);
    *place = pid;
    return (struct child){pid, ends[0]};
}

int child_wait(struct child child)
{
    int status;
    assert_true(waitpid(child.pid, &status, 0) == child.pid);
    *place_of(child.pid) = 0;
    close(child.socket);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void child_kill(struct child child)
{
    kill(child.pid, SIGKILL);
    assert_equal(child_wait(child), 128 + SIGKILL);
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
    assert_true(waitpid(child.pid, &status, WUNTRACED) == child.pid && WIFSTOPPED(status));
}

void child_resume(struct child child)
{
    kill(child.pid, SIGCONT);
}

void child_tell(struct child child, uint64_t value)
{
    assert_true(send(child.socket, &value, sizeof value, MSG_NOSIGNAL) == sizeof value);
}

uint64_t child_hear(struct child child)
{
    uint64_t value;
    if (TEMP_FAILURE_RETRY(read(child.socket, &value, sizeof value)) != sizeof value)
        check_fail(__FILE__, __LINE__, "the child ended early");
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
