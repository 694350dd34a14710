/* The table of transports. */
#include "transport/lane.h"
#include "transport/os/error.h"
#include "transport/ring/ring.h"

#include <stdio.h>
#include <string.h>

static const struct ring_sources any_source = {RING_ICEORYX, RING_SHM};
static const struct ring_sources only_iceoryx = {RING_ICEORYX, RING_ICEORYX};
static const struct ring_sources only_shm = {RING_SHM, RING_SHM};

static const struct transport transports[] = {
    {TRANSPORT_DEFAULT, ring_open_writer, ring_open_reader, &any_source},
    {"iceoryx", ring_open_writer, ring_open_reader, &only_iceoryx},
    {"shm", ring_open_writer, ring_open_reader, &only_shm},
};

ridl_status transport_find(const char *name, const struct transport **transport)
{
    char known[128] = "";
    for (size_t i = 0; i < sizeof transports / sizeof *transports; i++) {
        if (strcmp(name, transports[i].name) == 0) {
            *transport = &transports[i];
            return RIDL_OK;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", transports[i].name);
    }
    return fail(RIDL_INVALID, "there is no transport '%s'; the choices are %s", name, known);
}
