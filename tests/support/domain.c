#include "tests/support/domain.h"

#include "runtime/protocol/domain.h"
#include "tests/support/child.h"

#include <criterion/criterion.h>

#include <fcntl.h>
#include <ftw.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

static char folder[] = "/tmp/ridl-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    if (!is_child())
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void test_domain_open(void)
{
    static const char *const settings[] = {"RIDL_TRANSPORT", "RIDL_WAIT",  "RIDL_DOMAIN",
                                           "RIDL_AUTOSTART", "RIDL_REMAP", "RIDL_POOLS",
                                           "RIDL_PATH"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        unsetenv(settings[i]);
    cr_assert(mkdtemp(folder));
    atexit(remove_folder); /* Criterion runs no .fini after a skip */
    setenv("RIDL_DIR", folder, 1);
}

const char *test_domain_folder(void)
{
    return folder;
}

int test_domain_dial(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/" DOMAIN_SOCKET, folder);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

pid_t test_domain_broker(void)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    int probe = test_domain_dial();
    getsockopt(probe, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    close(probe);
    return peer.pid;
}

void test_domain_await_no_broker(void)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    close(lock);
}

void test_domain_close(void)
{
    children_kill();
    pid_t broker = test_domain_broker();
    if (broker > 0)
        kill(broker, SIGCONT);
    remove_folder();
}

static void mount_in_own_namespaces(void *unused)
{
    (void)unused;
    _exit(unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 ||
          mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0);
}

void skip_without_namespaces(void)
{
    if (child_wait(child_start(mount_in_own_namespaces, NULL)) != 0)
        cr_skip_test("user namespaces are denied");
}
