#include "tests/examples/program.h"

#include "tests/support/domain.h"

#include <criterion/criterion.h>

#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static const char *prefix = TEST_BINARY_DIR;
static const struct passwd *user;

struct launch {
    const char **argv;
    int output;
};

static void execute(void *argument)
{
    const struct launch *launch = argument;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bin/%s", prefix, launch->argv[0]);
    if (user) {
        child_check(setgroups(0, NULL) == 0 && setgid(user->pw_gid) == 0 &&
                    setuid(user->pw_uid) == 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* setuid cleared it */
    }
    signal(SIGINT, SIG_DFL); /* a shell's background jobs ignore it */
    dup2(launch->output, STDOUT_FILENO);
    dup2(launch->output, STDERR_FILENO);
    child_check(execv(path, (void *)launch->argv) == 0);
}

void program_spawn(struct program *program, const char **argv)
{
    int ends[2];
    cr_assert(pipe2(ends, O_CLOEXEC) == 0);
    *program = (struct program){.child = child_start(execute, &(struct launch){argv, ends[1]}),
                                .pipe = ends[0]};
    close(ends[1]);
}

static bool read_more(struct program *program)
{
    size_t used = strlen(program->output);
    return read(program->pipe, program->output + used, sizeof program->output - 1 - used) > 0;
}

void program_await(struct program *program, const char *words)
{
    while (!strstr(program->output, words))
        cr_assert(read_more(program), "it ended before \"%s\": %s", words, program->output);
}

void program_await_ready(struct program *program)
{
    program_await(program, "\n");
}

void assert_printed(const struct program *program, const char *words)
{
    cr_assert(strstr(program->output, words), "no \"%s\" in:\n%s", words, program->output);
}

void program_finish(struct program *program, int status, const char *words)
{
    while (read_more(program))
        continue;
    close(program->pipe);
    int actual = child_wait(program->child);
    cr_assert_eq(actual, status, "status %d, not %d:\n%s", actual, status, program->output);
    assert_printed(program, words);
}

void program_interrupt(struct program *program, int status, const char *words)
{
    kill(program->child.pid, SIGINT);
    program_finish(program, status, words);
}

void programs_open(void)
{
    test_domain_open();
    cr_assert(chdir(test_domain_folder()) == 0);
}

static void copy_build(void *unused)
{
    (void)unused;
    child_check(chdir(TEST_BINARY_DIR) == 0);
    child_check(execlp("sh", "sh", "-c",
                       "cp -P --parents bin/demo-* bin/ridld bin/ridl-keeper lib/libridl.so* \"$0\""
                       " && chown -R nobody \"$0\"",
                       test_domain_folder(), NULL) == 0);
}

void programs_drop_root(void)
{
    if (geteuid() != 0)
        return;
    cr_assert_eq(child_wait(child_start(copy_build, NULL)), 0);
    prefix = test_domain_folder();
    char libraries[PATH_MAX];
    snprintf(libraries, sizeof libraries, "%s/lib", prefix);
    setenv("LD_LIBRARY_PATH", libraries, 1);
    user = getpwnam("nobody");
    cr_assert(user);
}
