#include "transport/shm/source.h"

#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

ridl_status shm_region(struct transport_host *host, const char *channel, uint64_t length,
                       struct region *region)
{
    (void)host;
    char name[128]; /* shown in /proc/PID/maps */
    snprintf(name, sizeof name, "ridl:%s", channel);
    *region = (struct region){.lease = -1, .length = length};
    fd_begin();
    region->fd = fd_end(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (region->fd < 0)
        return fail_errno("cannot make a memfd");

    ridl_status status = region_commit(region);
    if (status == RIDL_OK &&
        (fchmod(region->fd, S_IRUSR | S_IWUSR) != 0 ||
         fcntl(region->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0))
        status = fail_errno("cannot seal a memfd");
    if (status != RIDL_OK)
        region_close(region);
    return status;
}
