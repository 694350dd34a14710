#include "transport/os/spawn.h"

#include "transport/os/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc's clone under its other name, because TSan takes every call of `clone` for a fork. */
extern int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

/* For code that runs in a child, in the parent's memory: it makes only bare system calls. */
#define IN_CHILD __attribute__((no_sanitize("address", "thread", "undefined")))

enum {
    CHILD_STACK_SIZE = 64 * 1024,
    KERNEL_SIGSET_SIZE = 8,
    /* The parent sleeps until the child has executed or left, so no page table is copied. */
    BORROW_MEMORY = CLONE_VM | CLONE_VFORK,
};

struct launch {
    _Alignas(16) char program_stack[CHILD_STACK_SIZE];
    char go_between_stack[CHILD_STACK_SIZE];
    const char *const *argv;
    int passed_fd;
    cpu_set_t cpus;
    int error;
};

/* Init's affinity leaves out the cores that the host has set aside for real-time work. */
static void ordinary_cpus(cpu_set_t *cpus)
{
    if (getpid() == 1 || sched_getaffinity(1, sizeof *cpus, cpus) != 0)
        memset(cpus, 0xff, sizeof *cpus);
}

IN_CHILD static bool place_fd(long from, long to)
{
    return (from == to ? syscall(SYS_fcntl, to, F_SETFD, 0L) : syscall(SYS_dup3, from, to, 0L)) >=
           0;
}

IN_CHILD static bool arrange_fds(int passed_fd)
{
    if (passed_fd >= 0 && !place_fd(passed_fd, SPAWN_PASSED_FD))
        return false;
    closefrom(passed_fd >= 0 ? SPAWN_PASSED_FD + 1 : SPAWN_PASSED_FD);
    syscall(SYS_close, STDIN_FILENO);
    return syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR) == STDIN_FILENO &&
           place_fd(STDIN_FILENO, STDOUT_FILENO) && place_fd(STDIN_FILENO, STDERR_FILENO);
}

IN_CHILD static int become_program(void *argument)
{
    /* As the kernel reads them: the default action, the empty signal set, and priority 0. */
    static const uint64_t zeros[8];
    struct launch *launch = argument;
    syscall(SYS_setsid);
    for (long number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, zeros, NULL, (long)KERNEL_SIGSET_SIZE);
    syscall(SYS_sched_setscheduler, 0, SCHED_OTHER, zeros);
    syscall(SYS_sched_setaffinity, 0, sizeof launch->cpus, &launch->cpus);
    if (arrange_fds(launch->passed_fd)) {
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, zeros, NULL, (long)KERNEL_SIGSET_SIZE);
        syscall(SYS_execve, launch->argv[0], launch->argv, environ);
    }
    launch->error = errno;
    return EXIT_FAILURE;
}

IN_CHILD static pid_t start_program(struct launch *launch)
{
    pid_t pid = __clone(become_program, launch->program_stack + CHILD_STACK_SIZE,
                        BORROW_MEMORY | SIGCHLD, launch);
    if (pid < 0)
        launch->error = errno;
    else if (launch->error)
        syscall(SYS_wait4, pid, NULL, 0, NULL);
    return pid;
}

IN_CHILD static int go_between(void *launch)
{
    start_program(launch);
    return EXIT_SUCCESS;
}

static void start_orphan(struct launch *launch)
{
    /* With no exit signal, the go-between is invisible to the caller's handlers and waits. */
    pid_t pid =
        __clone(go_between, launch->go_between_stack + CHILD_STACK_SIZE, BORROW_MEMORY, launch);
    if (pid < 0)
        launch->error = errno;
    else
        waitpid(pid, NULL, __WALL);
}

static sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

ridl_status spawn_program(const char *const argv[], int passed_fd, pid_t *child)
{
    struct launch *launch = malloc(sizeof *launch);
    if (!launch)
        return fail_errno("cannot start %s", argv[0]);
    launch->argv = argv;
    launch->passed_fd = passed_fd;
    launch->error = 0;
    ordinary_cpus(&launch->cpus);

    sigset_t before = block_signals(); /* no handler of the caller's may run in the child */
    if (child)
        *child = start_program(launch);
    else
        start_orphan(launch);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    int error = launch->error;
    free(launch);
    if (!error)
        return RIDL_OK;
    errno = error;
    return fail_errno("cannot start %s", argv[0]);
}

ridl_status spawn_thread(const char *name, void *(*run)(void *), void *argument, pthread_t *thread)
{
    cpu_set_t cpus;
    ordinary_cpus(&cpus);
    pthread_attr_t ordinary;
    pthread_attr_init(&ordinary);
    pthread_attr_setinheritsched(&ordinary, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&ordinary, SCHED_OTHER);
    pthread_attr_setschedparam(&ordinary, &(struct sched_param){0});
    pthread_attr_setaffinity_np(&ordinary, sizeof cpus, &cpus);

    sigset_t before = block_signals();
    int error = pthread_create(thread, &ordinary, run, argument);
    /* A sandbox may forbid scheduling calls, and a cpuset may share no core with init. */
    if (error == EPERM || error == EINVAL)
        error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&ordinary);

    if (error) {
        errno = error;
        return fail_errno("cannot start the thread %s", name);
    }
    pthread_setname_np(*thread, name);
    return RIDL_OK;
}
