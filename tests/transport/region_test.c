#include "tests/support/checks.h"
#include "transport/shm/source.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    LENGTH = 1000000
};

static struct region region;

static void make_region(void)
{
    assert_ok(shm_region(NULL, "pose", LENGTH, &region));
}

Test(shm, a_region_is_committed_zeroed_and_shared, .init = make_region)
{
    struct stat file;
    fstat(region.fd, &file);
    cr_assert_geq(file.st_blocks * 512, LENGTH);
    cr_assert_eq(file.st_mode & 0777, 0600);
    void *written, *seen;
    assert_ok(region_map(&region, true, &written));
    assert_ok(region_map(&region, false, &seen));
    region_close(&region);
    cr_assert(all_bytes_are(seen, LENGTH, 0));
    memset(written, 7, LENGTH);
    region_unmap(&region, written);
    cr_assert(all_bytes_are(seen, LENGTH, 7));
}

Test(shm, nobody_can_resize_a_region, .init = make_region)
{
    cr_assert_lt(ftruncate(region.fd, 0), 0);
    cr_assert_lt(ftruncate(region.fd, 2 * LENGTH), 0);
}

Test(shm, what_the_kernel_would_kill_for_is_refused)
{
    size_t fds = open_fd_count();
    assert_status(shm_region(NULL, "pose", UINT64_C(1) << 50, &region), RIDL_LIMIT, "memory");
    rlim_t before = set_soft_limit(RLIMIT_FSIZE, 4096);
    ridl_status status = shm_region(NULL, "pose", LENGTH, &region);
    set_soft_limit(RLIMIT_FSIZE, before);
    assert_status(status, RIDL_LIMIT, "RLIMIT_FSIZE");
    cr_assert_eq(open_fd_count(), fds);
}

Test(region, one_that_is_not_within_its_file_is_not_mapped, .init = make_region)
{
    const uint64_t places[][2] = {
        {0, LENGTH + 1}, {4096, LENGTH}, {0, 0}, {8, 8}, {4096, UINT64_MAX}, {UINT64_C(1) << 63, 1},
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        struct region wrong = {region.fd, -1, places[i][0], places[i][1]};
        assert_status(region_map(&wrong, false, &(void *){NULL}), RIDL_INVALID, "no region");
    }
}
