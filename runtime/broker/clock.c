#include "runtime/broker/broker.h"

#include "transport/os/fd.h"

#include <sys/mman.h>
#include <unistd.h>

ridl_status clock_page_open(struct broker *broker)
{
    fd_begin();
    broker->clock_file = fd_end(memfd_create("ridl-clock", MFD_CLOEXEC));
    void *page = MAP_FAILED;
    if (broker->clock_file >= 0 && ftruncate(broker->clock_file, sizeof *broker->clock) == 0)
        page = mmap(NULL, sizeof *broker->clock, PROT_READ | PROT_WRITE, MAP_SHARED,
                    broker->clock_file, 0);
    if (page == MAP_FAILED)
        return fail_errno("cannot make the domain's clock");
    broker->clock = page;
    return RIDL_OK;
}

void clock_claim(struct client *client, uint64_t id)
{
    struct broker *broker = client->broker;
    if (broker->clock_driver && !broker->clock_driver->is_reading)
        client_read(broker->clock_driver); /* it may just have died */
    if (broker->clock_driver) {
        client_refuse(client, id,
                      fail(RIDL_EXISTS, "the node '%s' already drives this domain's clock",
                           broker->clock_driver->node));
        return;
    }
    broker->clock_driver = client;
    broker->clock->driver = broker->clock_id = id;
    client_tell(client, VERB_OPENED, id);
}

void clock_give_up(struct client *client, uint64_t id)
{
    struct broker *broker = client->broker;
    if (broker->clock_driver != client || (id && id != broker->clock_id))
        return;
    broker->clock_driver = NULL;
    broker->clock->driver = 0;
}
