#include "transport/iceoryx/source.h"

#include "transport/iceoryx/protocol.h"
#include "transport/os/clock.h"
#include "transport/os/fd.h"
#include "transport/os/packet.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum {
    SILENT_PULSES_MAX = 8,
    STARTING_PULSES_MAX = 50, /* to be loaded, on a host that is busy booting */
    /* The first retry may still reach the dying keeper, whose sockets close one by one. */
    DIALS_MAX = 3,
};

/* Pulses are counted, not timed, so that a stall of the whole machine counts as one. */
static bool keeper_speaks(int socket)
{
    for (int silent = 0, most = SILENT_PULSES_MAX; silent < most; silent++) {
        char byte;
        if (!fd_wait(socket, deadline_after(KEEPER_PULSE)))
            continue;
        ssize_t size = recv(socket, &byte, 1, MSG_PEEK | MSG_TRUNC | MSG_DONTWAIT);
        if (size < 0 && errno == ECONNRESET) /* reported once, ahead of what was sent */
            continue;
        if (size != 1)
            return true;
        recv(socket, &byte, 1, MSG_DONTWAIT);
        most = STARTING_PULSES_MAX;
    }
    return false;
}

static ridl_status accept_verdict(struct keeper_answer *answer, struct packet_fds *fds,
                                  struct region *region)
{
    answer->reason[sizeof answer->reason - 1] = '\0';
    switch (answer->status) {
    case RIDL_OK:
        region->fd = packet_fds_take(fds, 0);
        region->offset = answer->offset;
        return region->fd >= 0 ? RIDL_OK : fail(RIDL_INVALID, KEEPER_PROGRAM " sent no segment");
    case RIDL_LIMIT:
    case RIDL_INVALID:
        return fail((ridl_status)answer->status, "%s", answer->reason);
    default:
        return fail(RIDL_UNAVAILABLE, "%s", answer->reason);
    }
}

static ridl_status await_verdict(struct region *region)
{
    for (;;) {
        if (!keeper_speaks(region->lease))
            return fail(RIDL_UNAVAILABLE, KEEPER_PROGRAM " does not answer: it is hung or stopped");
        struct keeper_answer answer;
        struct packet_fds fds;
        ridl_status status = packet_receive(region->lease, &answer, sizeof answer, &fds);
        if (status != RIDL_OK)
            return status;
        if (answer.is_verdict)
            status = accept_verdict(&answer, &fds, region);
        packet_fds_close(&fds);
        if (answer.is_verdict)
            return status;
    }
}

/* RIDL_PEER_LOST: the keeper died. */
static ridl_status ask(struct transport_host *host, const struct keeper_request *request,
                       struct region *region)
{
    int socket;
    ridl_status status = host->dial(host, KEEPER_PROGRAM, &socket);
    if (status != RIDL_OK)
        return status;
    region->lease = socket;
    status = packet_send(socket, request, sizeof *request, NULL);
    /* A keeper may refuse, and hang up, before it has read the request. */
    if (status == RIDL_OK || status == RIDL_PEER_LOST)
        status = await_verdict(region);
    if (status != RIDL_OK)
        region_close(region);
    return status;
}

static ridl_status borrow(struct transport_host *host, const char *channel, uint64_t length,
                          bool is_snug, struct region *region)
{
    *region = (struct region){.fd = -1, .lease = -1, .length = length};
    struct keeper_request request = {
        .length = length, .version = KEEPER_VERSION, .is_snug = is_snug};
    size_t channel_length = strlen(channel);
    if (channel_length > KEEPER_CHANNEL_MAX)
        return fail(RIDL_INVALID, "a channel's name has at most %d characters", KEEPER_CHANNEL_MAX);
    memcpy(request.channel, channel, channel_length + 1);

    ridl_status status = RIDL_PEER_LOST;
    for (int dials = 0; dials < DIALS_MAX && status == RIDL_PEER_LOST; dials++)
        status = ask(host, &request, region);
    if (status == RIDL_PEER_LOST)
        return fail(RIDL_UNAVAILABLE,
                    KEEPER_PROGRAM " is not installed beside ridld, cannot start, or keeps dying");
    return status;
}

ridl_status iceoryx_region(struct transport_host *host, const char *channel, uint64_t length,
                           struct region *region)
{
    return borrow(host, channel, length, false, region);
}

ridl_status iceoryx_snug_region(struct transport_host *host, const char *channel, uint64_t length,
                                struct region *region)
{
    return borrow(host, channel, length, true, region);
}
