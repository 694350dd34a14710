/* What passes between iceoryx_region and the keeper, on a socket dialled for one region. The
 * client sends one request and the keeper one verdict. The socket is then the region's lease. */
#ifndef RIDL_TRANSPORT_ICEORYX_PROTOCOL_H
#define RIDL_TRANSPORT_ICEORYX_PROTOCOL_H

#include "transport/os/error.h"

#define KEEPER_PROGRAM "ridl-keeper"

/* While a client waits, the keeper sends it a sign of life about this often. */
#define KEEPER_PULSE RIDL_MS(100)

enum {
    KEEPER_VERSION = 1,
    KEEPER_CHANNEL_MAX = 80,
};

struct keeper_request {
    uint64_t length;
    uint16_t version;
    uint16_t is_snug; /* no chunk over a quarter larger than the length will do */
    char channel[KEEPER_CHANNEL_MAX + 4];
};

struct keeper_answer {
    uint32_t is_verdict; /* 0: only a sign of life */
    uint32_t status;     /* RIDL_OK comes with the segment's descriptor */
    uint64_t offset;
    char reason[ERROR_TEXT_SIZE];
};

_Static_assert(sizeof(struct keeper_request) == 96, "a new layout needs a new KEEPER_VERSION");
_Static_assert(sizeof(struct keeper_answer) == 784, "a new layout needs a new KEEPER_VERSION");

#endif
