#include "transport/region.h"

#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A signal makes tmpfs undo the whole call, so a periodic timer could starve a long one. */
    COMMIT_STEP = 256 * 1024
};

static uint64_t page_size(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

ridl_status region_commit(const struct region *region)
{
    /* The kernel would answer these two with its out-of-memory killer and with SIGXFSZ. */
    if (region->length / page_size() >= (uint64_t)sysconf(_SC_PHYS_PAGES))
        return fail(RIDL_LIMIT, "%" PRIu64 " bytes are more than this host's memory",
                    region->length);
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && region->offset + region->length > limit.rlim_cur) {
        errno = EFBIG;
        fail_errno("cannot commit %" PRIu64 " bytes of shared memory", region->length);
        return RIDL_LIMIT;
    }

    for (uint64_t done = 0; done < region->length;) {
        uint64_t step = region->length - done < COMMIT_STEP ? region->length - done : COMMIT_STEP;
        if (fallocate(region->fd, 0, (off_t)(region->offset + done), (off_t)step) == 0) {
            done += step;
        } else if (errno != EINTR) {
            fail_errno("cannot commit %" PRIu64 " bytes of shared memory", region->length);
            return errno == ENOSPC || errno == ENOMEM ? RIDL_LIMIT : RIDL_SYSTEM;
        }
    }
    return RIDL_OK;
}

/* Where pages are larger than 4,096 bytes, a mapping starts before its region. */
static uint64_t lead_of(const struct region *region)
{
    return region->offset % page_size();
}

ridl_status region_map(const struct region *region, bool writable, void **memory)
{
    struct stat file;
    if (fstat(region->fd, &file) != 0)
        return fail_errno("cannot examine a region's file");
    uint64_t size = (uint64_t)file.st_size;
    if (!S_ISREG(file.st_mode) || region->length == 0 || region->offset % REGION_ALIGNMENT != 0 ||
        region->offset > size || region->length > size - region->offset)
        return fail(RIDL_INVALID,
                    "%" PRIu64 " bytes at offset %" PRIu64 " are no region of a file of %" PRIu64
                    " bytes",
                    region->length, region->offset, size);

    uint64_t lead = lead_of(region);
    char *start = mmap(NULL, lead + region->length, writable ? PROT_READ | PROT_WRITE : PROT_READ,
                       MAP_SHARED | MAP_POPULATE, region->fd, (off_t)(region->offset - lead));
    if (start == MAP_FAILED)
        return fail_errno("cannot map %" PRIu64 " bytes of shared memory", region->length);
    *memory = start + lead;
    return RIDL_OK;
}

void region_unmap(const struct region *region, void *memory)
{
    if (memory)
        munmap((char *)memory - lead_of(region), lead_of(region) + region->length);
}

void region_close(struct region *region)
{
    fd_close(&region->fd);
    fd_close(&region->lease);
}
