#include "bench/harness/process.h"

#include "bench/harness/machine.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_SIZE = 16,
    REAP_POLL_US = 2000,
    REAP_PATIENCE = 5000000 / REAP_POLL_US
};

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

void *checked(void *allocation)
{
    if (!allocation)
        die("out of memory");
    return allocation;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count, size));
}

void *allocate_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return checked(memory == MAP_FAILED ? NULL : memory);
}

pid_t process_fork(const char *name, int orphan_signal)
{
    pid_t parent = getpid();
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        prctl(PR_SET_NAME, name);
        prctl(PR_SET_PDEATHSIG, orphan_signal);
        if (getppid() != parent)
            raise(orphan_signal);
    }
    return child;
}

static bool read_status(pid_t pid, const char *key, char value[STATUS_SIZE])
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    return read_field(path, key, value, STATUS_SIZE);
}

static bool is_living_descendant(pid_t pid)
{
    char value[STATUS_SIZE];
    if (!read_status(pid, "State", value) || value[0] == 'Z')
        return false;
    while (read_status(pid, "PPid", value)) {
        pid = (pid_t)strtol(value, NULL, 10);
        if (pid == getpid())
            return true;
    }
    return false;
}

struct pid_list process_descendants(void)
{
    struct pid_list list = {0};
    DIR *processes = opendir("/proc");
    if (!processes)
        die("cannot read /proc: %s", strerror(errno));
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (is_living_descendant(pid)) {
            list.pids = checked(reallocarray(list.pids, list.count + 1, sizeof pid));
            list.pids[list.count++] = pid;
        }
    }
    closedir(processes);
    return list;
}

bool pid_list_has(const struct pid_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->pids[i] == pid)
            return true;
    return false;
}

static void kill_descendants(void)
{
    struct pid_list left = process_descendants();
    for (size_t i = 0; i < left.count; i++) {
        warnx("process %d did not leave by itself, and is killed", left.pids[i]);
        kill(left.pids[i], SIGKILL);
    }
    free(left.pids);
}

void process_reap_all(void)
{
    unsigned polls = 0;
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped > 0)
            continue;
        if (++polls % REAP_PATIENCE == 0)
            kill_descendants();
        usleep(REAP_POLL_US);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    if (remove(path) != 0)
        warn("cannot remove %s", path);
    return 0;
}

/* Passes a request to stop on to the child, and gives the child's wait status. */
static int await_child(pid_t child, const sigset_t *signals)
{
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        int received = sigwaitinfo(signals, NULL);
        if (received > 0 && received != SIGCHLD)
            kill(child, received);
    }
    return status;
}

static void exit_like(int status, const sigset_t *requests)
{
    if (WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    int cause = WTERMSIG(status);
    if (!sigismember(requests, cause))
        die("the run was ended by a signal: %s", strsignal(cause));
    raise(cause);
    sigprocmask(SIG_UNBLOCK, requests, NULL);
    _exit(EXIT_FAILURE);
}

/* Returns only in the child. */
static void guard(const char *folder, const sigset_t *signals)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t child = process_fork(program_invocation_short_name, SIGTERM);
    if (child == 0)
        return;
    int status = await_child(child, signals);
    process_reap_all();
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    exit_like(status, signals);
}

const char *process_guard(void)
{
    static const int waited_for[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof waited_for / sizeof *waited_for; i++)
        sigaddset(&signals, waited_for[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* The others may stay ignored, as under nohup. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGTERM, SIG_DFL);

    static char folder[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    snprintf(folder, sizeof folder, "%s/ridl-bench-XXXXXX", parent);
    if (!mkdtemp(folder))
        die("cannot make a folder in %s: %s", parent, strerror(errno));

    /* Twice, so that one is left to clear up when the other gets SIGKILL. */
    guard(folder, &signals);
    guard(folder, &signals);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    return folder;
}
