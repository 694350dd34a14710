#include "tests/transport/iceoryx/host.h"
#include "transport/os/fd.h"
#include "transport/os/spawn.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

KEEPER_SUITE(deaths);
KEEPER_SUITE(hosts);

static struct region region;

static void assert_nothing_is_left(void)
{
    cr_assert_eq(host_stop_keeper(), 0);
    cr_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

/* The keeper stays, and says the same again. */
static void assert_unavailable(const char *words)
{
    int starts = host.starts;
    for (int i = 0; i < 2; i++)
        assert_status(ask_region(KIB, &region), RIDL_UNAVAILABLE, words);
    cr_assert_eq(host.starts, starts + 1);
    assert_nothing_is_left();
}

/* Puts a script that runs `prelude` in the place of iox-roudi. */
static void wrap_roudi(const char *prelude)
{
    char path[PATH_MAX], script[PATH_MAX + 200];
    assert_ok(spawn_find("iox-roudi", path));
    snprintf(script, sizeof script, "#!/bin/bash\n%s\nexec %s \"$@\"\n", prelude, path);
    host_write_file("iox-roudi", script);
}

static void stop_keeper_process(void)
{
    kill(host.keeper, SIGSTOP);
    waitpid(host.keeper, NULL, WUNTRACED);
}

static void assert_region_outlives(bool roudi_first, int signal_number)
{
    struct region old = take_region("pose", MIB);
    void *memory;
    assert_ok(region_map(&old, true, &memory));
    memset(memory, 5, MIB);
    pid_t roudi = host_roudi();
    kill(roudi_first ? roudi : host.keeper, signal_number);
    cr_assert(fd_wait(old.lease, SOON));
    host_stop_keeper();
    waitpid(roudi, NULL, 0);
    cr_assert_lt(kill(roudi, 0), 0);

    void *fresh;
    region = take_region("pose", MIB);
    assert_ok(region_map(&region, true, &fresh));
    memset(fresh, 6, MIB);
    cr_assert(all_bytes_are(memory, MIB, 5));
}

Test(deaths, roudi_dies_with_its_keeper_and_regions_outlive_both)
{
    assert_region_outlives(false, SIGKILL);
}

Test(deaths, the_keeper_dies_with_its_roudi_and_regions_outlive_both)
{
    assert_region_outlives(true, SIGKILL);
    assert_region_outlives(true, SIGTERM);
}

Test(deaths, a_hang_up_ends_the_keeper_and_even_a_stopped_roudi)
{
    region = take_region("pose", KIB);
    kill(host_roudi(), SIGSTOP);
    assert_nothing_is_left();
}

Test(deaths, a_stopped_keeper_is_named_and_serves_again_when_continued)
{
    host_use_pools(POOLS_HEAD POOL(8192, 2));
    take_region("pose", KIB);
    stop_keeper_process();
    assert_status(ask_region(KIB, &region), RIDL_UNAVAILABLE, "ridl-keeper does not answer");
    kill(host.keeper, SIGCONT);
    take_region("pose", KIB);
}

Test(deaths, a_stopped_roudi_is_named_and_no_chunk_is_lost_to_it)
{
    host_use_pools(POOLS_HEAD POOL(8192, 2));
    take_region("pose", KIB);
    pid_t roudi = host_roudi();
    kill(roudi, SIGSTOP);
    /* A signal takes a moment to stop every thread. */
    ridl_status status;
    while ((status = ask_region(KIB, &region)) == RIDL_OK)
        region_close(&region);
    assert_status(status, RIDL_UNAVAILABLE, "iox-roudi does not answer");
    assert_status(ask_region(KIB, &region), RIDL_UNAVAILABLE, "iox-roudi does not answer");
    kill(roudi, SIGCONT);
    take_region("pose", KIB);
    cr_assert_eq(host.starts, 1);
}

static void kill_keeper_once(void)
{
    host.after_dial = NULL;
    kill(host.keeper, SIGKILL);
}

Test(deaths, a_request_that_loses_its_keeper_goes_to_the_next)
{
    take_region("pose", KIB);
    stop_keeper_process();
    host.after_dial = kill_keeper_once;
    take_region("pose", KIB);
    cr_assert_eq(host.starts, 2);
}

Test(deaths, a_keeper_that_keeps_dying_is_given_up)
{
    size_t fds = open_fd_count();
    wrap_roudi("kill -9 $$");
    assert_status(ask_region(KIB, &region), RIDL_UNAVAILABLE, "keeps dying");
    cr_assert_gt(host.starts, 1);
    host_stop_keeper();
    cr_assert_eq(open_fd_count(), fds);
}

Test(hosts, a_slow_start_is_not_taken_for_a_hang)
{
    wrap_roudi("while ((SECONDS < 3)); do :; done");
    take_region("pose", KIB);
}

Test(hosts, a_roudi_that_hangs_as_it_starts_is_named)
{
    wrap_roudi("exec sleep 100");
    assert_unavailable("iox-roudi does not answer");
}

Test(hosts, a_roudi_that_commits_its_pools_still_works_and_is_cleared)
{
    wrap_roudi("unset LD_PRELOAD");
    host_use_pools(POOLS_HEAD POOL(1052672, 16));
    struct stat segment;
    fstat(take_region("pose", KIB).fd, &segment);
    cr_assert_lt((uint64_t)segment.st_blocks * 512, MIB);
}

Test(hosts, denied_namespaces_are_named)
{
    wrap_roudi("exit 1");
    deny_system_call("unshare");
    assert_unavailable("namespace, which is denied (unshare: Operation not permitted)");
}

Test(hosts, roudi_is_not_started_without_its_private_mounts)
{
    wrap_roudi("exit 1");
    deny_system_call("mount");
    assert_unavailable("cannot mount /tmp");
}

Test(hosts, a_missing_roudi_is_named)
{
    setenv("PATH", host.folder, 1);
    assert_unavailable("cannot find the program iox-roudi");
}

Test(hosts, a_bad_pool_file_is_explained)
{
    const char *files[][2] = {
        {"", "NO_GENERAL_SECTION"},
        {POOLS_HEAD "size = = 3\n", "at line 4"},
        {POOLS_HEAD "[[segment.mempool]]\nsize = 8192\n", "MEMPOOL_WITHOUT_CHUNK_COUNT"},
        {POOLS_HEAD POOL(8191, 1), "MULTIPLE_OF"},
        {POOLS_HEAD POOL(8192, 0), "RIDL_POOLS="},
        {POOLS_HEAD POOL(1073741824, 5), "takes 4 GiB or more"},
        {POOLS_HEAD "writer = \"no-such-group\"\n" POOL(8192, 1), "find group 'no-such-group'"},
        {POOLS_HEAD POOL(8192, 1) "[[segment]]\n" POOL(8192, 1), "MORE_THAN_ONE_WRITE_SEGMENT"},
        {POOLS_HEAD POOL(8192, 1) POOL(128, 1), "increasing"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        host_use_pools(files[i][0]);
        assert_unavailable(files[i][1]);
    }
    setenv("RIDL_POOLS", "/nonexistent.toml", 1);
    assert_unavailable("RIDL_POOLS=/nonexistent.toml: No such file");
    setenv("RIDL_POOLS", "/dev/zero", 1);
    assert_unavailable("not a regular file");
}

Test(hosts, a_low_descriptor_limit_is_named)
{
    host.command = "ulimit -n 64; exec \"$0\"";
    struct region last = take_region("pose", KIB);
    ridl_status status;
    while ((status = ask_region(KIB, &region)) == RIDL_OK)
        last = region;
    assert_status(status, RIDL_UNAVAILABLE, "RLIMIT_NOFILE (ulimit -n) is 64");
    cr_assert(!has_hung_up(last.lease));
}

Test(hosts, a_low_file_size_limit_is_named)
{
    host.command = "ulimit -f 1; exec \"$0\"";
    assert_unavailable("RLIMIT_FSIZE (ulimit -f) is 512");
    host.command = "ulimit -f 2000; exec \"$0\"";
    assert_unavailable("RLIMIT_FSIZE (ulimit -f) is 1024000");
}

Test(hosts, pools_that_roudi_cannot_map_are_explained)
{
    wrap_roudi("ulimit -v 2000000");
    assert_unavailable("Cannot allocate memory");
}

Test(hosts, a_user_with_no_passwd_entry_is_served_by_programs_under_tmp)
{
    char command[300];
    snprintf(command, sizeof command,
             "cd %s; chmod 755 .; cp \"$0\" \"$(command -v iox-roudi)\" .; exec %s ./ridl-keeper",
             host.folder,
             geteuid() == 0 ? "setpriv --reuid=54321 --regid=54321 --clear-groups" : "");
    host.command = command;
    host_write_file("pools.toml", POOLS_HEAD POOL(8192, 1));
    setenv("RIDL_POOLS", "pools.toml", 1);
    struct stat segment;
    fstat(take_region("pose", KIB).fd, &segment);
    cr_assert_eq(segment.st_uid, geteuid() == 0 ? 54321 : geteuid());
    assert_status(ask_region(KIB, &region), RIDL_LIMIT, "RIDL_POOLS=pools.toml");
}

Test(hosts, roudis_files_are_not_on_the_hosts_file_systems)
{
    const char *folders[] = {"/tmp", "/dev/shm"};
    region = take_region("pose", KIB);
    for (size_t i = 0; i < 2; i++) {
        char path[64];
        struct stat ours, roudis;
        snprintf(path, sizeof path, "/proc/%d/root%s", host_roudi(), folders[i]);
        cr_assert_eq(stat(folders[i], &ours) | stat(path, &roudis), 0);
        cr_assert_neq(ours.st_dev, roudis.st_dev);
    }
}
