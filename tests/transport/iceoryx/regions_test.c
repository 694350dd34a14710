#include "tests/transport/iceoryx/host.h"
#include "transport/os/fd.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

KEEPER_SUITE(regions);

static struct stat file_of(int fd)
{
    struct stat file;
    cr_assert_eq(fstat(fd, &file), 0);
    return file;
}

static uint64_t resident_bytes(int fd)
{
    return (uint64_t)file_of(fd).st_blocks * 512;
}

static int open_roudi_segment(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/root/dev/shm/%s", host_roudi(), name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool roudi_knows(const char *service)
{
    struct region management = {open_roudi_segment("iceoryx_mgmt"), -1, 0, 0};
    management.length = (uint64_t)file_of(management.fd).st_size;
    void *memory;
    assert_ok(region_map(&management, false, &memory));
    bool known = memmem(memory, management.length, service, strlen(service)) != NULL;
    region_unmap(&management, memory);
    region_close(&management);
    return known;
}

/* Checks that it starts as zeros. */
static void *fill(const struct region *region, unsigned char value)
{
    void *memory;
    assert_ok(region_map(region, true, &memory));
    cr_assert(all_bytes_are(memory, region->length, 0));
    return memset(memory, value, region->length);
}

Test(regions, are_chunks_of_roudis_segment_loaned_under_the_channels_name)
{
    struct region region = take_region("front-camera_depth", 100 * KIB);
    struct stat ours = file_of(region.fd), roudis = file_of(open_roudi_segment("root"));
    cr_assert(ours.st_dev == roudis.st_dev && ours.st_ino == roudis.st_ino);
    cr_assert_eq(region.offset % REGION_ALIGNMENT, 0);
    cr_assert(roudi_knows("front-camera_depth"));
    cr_assert(!roudi_knows("rear-camera_depth"));
}

Test(regions, take_only_the_memory_asked_for_and_only_while_leased)
{
    struct region small = take_region("pose", 4 * KIB), large = take_region("depth", 3 * MIB);
    cr_assert_geq(resident_bytes(small.fd), 3 * MIB);
    cr_assert_lt(resident_bytes(small.fd), 3 * MIB + 256 * KIB);
    cr_assert_lt(resident_bytes(open_roudi_segment("iceoryx_mgmt")), 32 * MIB);
    region_close(&large);
    take_region("pose", 4 * KIB); /* is served after the return */
    cr_assert_lt(resident_bytes(small.fd), 256 * KIB);
}

Test(regions, return_zeroed_after_the_last_copy_of_the_lease_closes)
{
    host_use_pools(POOLS_HEAD POOL(69632, 1));
    struct region first = take_region("pose", 64 * KIB), second;
    void *memory = fill(&first, 0xab);
    int copy = fd_duplicate(first.lease);
    region_close(&first);
    assert_status(ask_region(1, &second), RIDL_LIMIT, "0 of 1 x 64 KiB");
    cr_assert(all_bytes_are(memory, first.length, 0xab));
    fd_close(&copy);
    second = take_region("pose", 64 * KIB);
    cr_assert_eq(second.offset, first.offset);
    fill(&second, 1);
}

Test(regions, come_from_the_smallest_pool_that_has_a_chunk)
{
    host_use_pools("\xef\xbb\xbf# as an editor may save it\r\n" POOLS_HEAD POOL(128, 100)
                       POOL(8192, 2) POOL(69632, 1) "\r\n" POOL(1_052_672, 1));
    struct region region;
    assert_status(ask_region(MIB + 1, &region), RIDL_LIMIT,
                  "free: 1 of 1 x 1024 KiB, 1 of 1 x 64 KiB, 2 of 2 x 4 KiB");
    assert_status(ask_region(UINT64_MAX, &region), RIDL_LIMIT, "RIDL_POOLS=/tmp/");
    take_region("a", 4 * KIB);
    take_region("a", 4 * KIB);
    take_region("a", 4 * KIB);
    assert_status(ask_region(2 * MIB, &region), RIDL_LIMIT, "1 of 1 x 1024 KiB, 0 of 1 x 64 KiB");
    take_region("a", MIB);
    assert_status(ask_region(1, &region), RIDL_LIMIT, "0 of 2 x 4 KiB");
}

Test(regions, the_default_pools_serve_cameras_small_streams_and_huge_messages_together)
{
    const struct {
        int count;
        uint64_t length;
    } demands[] = {{56, 516 * KIB},
                   {50, 1536 * KIB},
                   {2 * 9 + 2 * 5, 2 * MIB + 1}, /* as much of a pool as a 16 MiB slab takes */
                   {10, 16 * MIB + 8 * KIB},
                   {3, 64 * MIB + 8 * KIB}};
    for (size_t i = 0; i < sizeof demands / sizeof *demands; i++)
        for (int j = 0; j < demands[i].count; j++)
            take_region("stream", demands[i].length);
    assert_status(ask_region(66 * MIB, &(struct region){0}), RIDL_LIMIT, "the default pools");
}

static ridl_status ask_for_channel(int number, struct region *region)
{
    char channel[32];
    snprintf(channel, sizeof channel, "channel-%d", number);
    ridl_status status = iceoryx_region(&host.base, channel, 4 * KIB, region);
    fd_close(&region->fd);
    return status;
}

Test(regions, more_channels_than_ports_share_them_up_to_a_stated_limit)
{
    static struct region regions[4000];
    set_soft_limit(RLIMIT_NOFILE, 4096);
    host_use_pools(POOLS_HEAD POOL(8192, 5000));
    for (int i = 0; i < 4000; i++)
        assert_ok(ask_for_channel(i < 300 ? 0 : i, &regions[i]));
    assert_status(ask_for_channel(0, &(struct region){0}), RIDL_LIMIT, "more than 4000 chunks");
    for (int i = 0; i < 4000; i++)
        region_close(&regions[i]);
    take_region("newcomer", 4 * KIB);
    cr_assert(roudi_knows("newcomer"));
    cr_assert_eq(host.starts, 1);
}

Test(regions, channels_that_come_and_go_never_use_up_the_ports)
{
    for (int i = 0; i < 1500; i++) {
        struct region region;
        assert_ok(ask_for_channel(i, &region));
        region_close(&region);
    }
    cr_assert_eq(host.starts, 1);
}

static void *churn(void *mark)
{
    unsigned seed = *(unsigned char *)mark;
    struct region held[4];
    void *memory[4];
    for (int round = 0; round < 100; round++) {
        int i = round % 4;
        if (round >= 4) {
            cr_assert(all_bytes_are(memory[i], held[i].length, *(unsigned char *)mark));
            region_unmap(&held[i], memory[i]);
            region_close(&held[i]);
        }
        held[i] = take_region("shared", 1 + (uint64_t)rand_r(&seed) % (16 * KIB));
        memory[i] = fill(&held[i], *(unsigned char *)mark);
    }
    return NULL;
}

Test(regions, are_never_handed_out_twice_while_leased)
{
    host_use_pools(POOLS_HEAD POOL(12288, 5) POOL(20480, 16));
    unsigned char marks[] = {1, 2, 3, 4};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, &marks[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

Test(regions, requests_that_would_abort_iceoryx_are_refused)
{
    char longest[82] = "";
    const char *names[] = {"", "a,b", "a b", "Depth", memset(longest, 'x', 81)};
    struct region region;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_status(iceoryx_region(&host.base, names[i], 1, &region), RIDL_INVALID, "80 char");
    assert_status(ask_region(0, &region), RIDL_INVALID, "empty");
    take_region(longest + 1, 1);
    cr_assert_eq(host.starts, 1);
}
