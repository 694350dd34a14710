#include "transport/iceoryx/keeper/roudi.h"

#include "transport/iceoryx/keeper/embedded.h"
#include "transport/iceoryx/keeper/sandbox.h"
#include "transport/iceoryx/keeper/transcript.h"
#include "transport/os/error.h"
#include "transport/os/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUDI_PROGRAM "iox-roudi"
#define POOLS_PATH "/tmp/pools.toml"
#define PRELOAD_PATH "/tmp/sparse-memset.so"

EMBED_FILE(sparse_memset, SPARSE_MEMSET_FILE);

static _Atomic pid_t roudi, surveyor; /* 0 once reaped */
static struct survey *shared_survey;
static int child_signals;
static int transcript;

/* As fork. The child writes its errors to the transcript, and dies with the calling thread. */
static pid_t fork_child(void)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child != 0)
        return child;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _Exit(EXIT_FAILURE);
    close(SPAWN_PASSED_FD);
    dup2(transcript, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* iceoryx reports bad input by aborting */
    return 0;
}

static _Noreturn void become_roudi(const char *path, int program, int output)
{
    /* With monitoring on, a keeper that was paused would lose chunks that are in use. */
    char *const argv[] = {(char[]){ROUDI_PROGRAM}, (char[]){"--monitoring-mode=off"},
                          (char[]){"--log-level=warning"}, (char[]){"--config-file=" POOLS_PATH},
                          NULL};
    dup2(output, STDOUT_FILENO);
    setenv("LD_PRELOAD", PRELOAD_PATH, 1);
    execv(path, argv);
    fexecve(dup(program), argv, environ); /* the sandbox hides its path */
    perror(path);
    _Exit(EXIT_FAILURE);
}

static _Noreturn void survey_when_ready(int roudi_output)
{
    FILE *output = fdopen(roudi_output, "r");
    char line[256];
    while (output && fgets(line, sizeof line, output))
        if (strstr(line, "RouDi is ready"))
            survey_run(shared_survey);
    for (;;)
        pause(); /* RouDi is leaving, and its end says why */
}

static ridl_status start_children(const char *path, int program)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    shared_survey = mmap(NULL, sizeof *shared_survey, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int output[2]; /* the reading end stays open, to spare RouDi a SIGPIPE */
    if (shared_survey == MAP_FAILED || (transcript = transcript_open()) < 0 ||
        (child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)) < 0 ||
        pipe2(output, O_CLOEXEC) != 0)
        return fail_errno("cannot prepare for " ROUDI_PROGRAM);

    pid_t child = fork_child();
    if (child == 0)
        become_roudi(path, program, output[1]);
    if (child > 0) {
        roudi = child;
        close(output[1]);
        child = fork_child();
    }
    if (child == 0)
        survey_when_ready(output[0]);
    if (child < 0)
        return fail_errno("cannot start " ROUDI_PROGRAM);
    surveyor = child;
    return RIDL_OK;
}

ridl_status roudi_start(int *news_fd)
{
    char path[PATH_MAX];
    if (spawn_find(ROUDI_PROGRAM, path) != RIDL_OK)
        return fail(RIDL_UNAVAILABLE, "%s; it is in Debian's package iceoryx", ridl_last_error());
    int program = open(path, O_PATH | O_CLOEXEC);
    if (program < 0)
        return fail_errno("cannot open %s", path);

    const char *pools;
    size_t pools_size;
    bool started = pools_read_file(&pools, &pools_size) == RIDL_OK && sandbox_enter() == RIDL_OK &&
                   sandbox_write(POOLS_PATH, pools, pools_size) == RIDL_OK &&
                   sandbox_write(PRELOAD_PATH, sparse_memset, sparse_memset_size) == RIDL_OK &&
                   start_children(path, program) == RIDL_OK;
    close(program);
    *news_fd = child_signals;
    return started ? RIDL_OK : RIDL_UNAVAILABLE;
}

static bool has_ended(_Atomic pid_t *child, int *how)
{
    if (*child == 0 || waitpid(*child, how, WNOHANG) <= 0)
        return false;
    *child = 0;
    return true;
}

static enum roudi_news explain_early_end(int how)
{
    if (WIFSIGNALED(how) && (WTERMSIG(how) == SIGKILL || WTERMSIG(how) == SIGTERM))
        return ROUDI_DIED;
    char ending[64], said[TRANSCRIPT_SUMMARY_SIZE];
    if (WIFSIGNALED(how))
        snprintf(ending, sizeof ending, "%s", strsignal(WTERMSIG(how)));
    else
        snprintf(ending, sizeof ending, "exit status %d", WEXITSTATUS(how));
    transcript_summarize(transcript, said);
    fail(RIDL_UNAVAILABLE, ROUDI_PROGRAM " cannot start with %s (%s)%s%s", pools_origin(), ending,
         said[0] ? ": " : "", said);
    fail_name_limit(ENOMEM); /* the pools are one large file, mapped whole */
    fail_name_limit(EFBIG);
    return ROUDI_FAILED;
}

enum roudi_news roudi_news(struct survey *survey)
{
    struct signalfd_siginfo signal_info;
    if (read(child_signals, &signal_info, sizeof signal_info) < 0)
        return ROUDI_NO_NEWS;
    int how;
    if (has_ended(&roudi, &how))
        return surveyor ? explain_early_end(how) : ROUDI_DIED;
    if (!has_ended(&surveyor, &how))
        return ROUDI_NO_NEWS;
    if (how != 0)
        return explain_early_end(how);
    *survey = *shared_survey;
    return sandbox_lift_limit() == RIDL_OK ? ROUDI_READY : ROUDI_FAILED;
}

static bool thread_is_working(const char *stat_path)
{
    char line[128] = "";
    FILE *file = fopen(stat_path, "re");
    if (!file)
        return false;
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && (name_end[2] == 'R' || name_end[2] == 'D') &&
           strtol(line, NULL, 10) != gettid();
}

bool roudi_is_working(void)
{
    const pid_t processes[] = {roudi, surveyor, getpid()};
    bool working = false;
    for (size_t i = 0; i < sizeof processes / sizeof *processes && !working; i++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "/proc/%d/task/*/stat", processes[i]);
        glob_t threads;
        if (glob(pattern, GLOB_NOSORT, NULL, &threads) != 0)
            continue;
        for (size_t j = 0; j < threads.gl_pathc && !working; j++)
            working = thread_is_working(threads.gl_pathv[j]);
        globfree(&threads);
    }
    return working;
}

static void end_child(_Atomic pid_t *child)
{
    pid_t pid = *child;
    if (pid == 0)
        return;
    kill(pid, SIGKILL); /* RouDi has nothing to clean up that outlives the sandbox */
    waitpid(pid, NULL, 0);
    *child = 0;
}

void roudi_stop(void)
{
    end_child(&surveyor);
    end_child(&roudi);
}
