/* The table of transports. */
#include "transport/iceoryx_ports/ports.h"
#include "transport/lane.h"
#include "transport/os/error.h"
#include "transport/ring/ring.h"
#include "transport/socket/socket.h"

#include <stdio.h>
#include <string.h>

static const struct ring_sources any_source = {RING_ICEORYX, RING_SHM};
static const struct ring_sources only_iceoryx = {RING_ICEORYX, RING_ICEORYX};
static const struct ring_sources only_shm = {RING_SHM, RING_SHM};
static const struct ring_sources only_private = {RING_PRIVATE, RING_PRIVATE};

#define ON_RING(title, sources)                                                                    \
    {                                                                                              \
        .name = (title), .family = RING_FAMILY, .open_writer = ring_open_writer,                   \
        .open_reader = ring_open_reader, .settings = (sources)                                     \
    }

static const struct transport transports[] = {
    ON_RING(TRANSPORT_DEFAULT, &any_source),
    ON_RING("iceoryx", &only_iceoryx),
    ON_RING("shm", &only_shm),
    {.name = "socket",
     .family = SOCKET_FAMILY,
     .taps = RING_FAMILY,
     .open_writer = ring_open_writer,
     .open_reader = socket_open_reader,
     .settings = &only_private,
     .admit = socket_admit},
    {.name = PORTS_NAME,
     .family = PORTS_NAME,
     .open_writer = ports_open_writer,
     .open_reader = ports_open_reader,
     .limits = &ports_limits,
     .prepare = ports_prepare},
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

const struct transport *transport_for_copies(const struct transport *original)
{
    /* One that taps shares no memory, and nor may its copies. */
    const struct transport *transport = original;
    if (!original->taps)
        transport_find("shm", &transport);
    return transport;
}

ridl_status transport_check_limits(const struct transport *transport, struct lane_limits asked)
{
    const struct lane_limits *most = transport->limits ? transport->limits : &asked;
    const struct {
        const char *what;
        uint32_t asked, most;
    } limits[] = {
        {"a depth", asked.depth, most->depth},   {"a history", asked.history, most->history},
        {"max_loans", asked.loans, most->loans}, {"max_calls", asked.calls, most->calls},
        {"holds", asked.holds, most->holds},
    };
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        if (limits[i].asked > limits[i].most)
            return fail(RIDL_LIMIT, "the options come to %s of %u, and the limit on '%s' is %u",
                        limits[i].what, limits[i].asked, transport->name, limits[i].most);
    return RIDL_OK;
}

static bool taps(const struct transport *transport, const struct transport *other)
{
    return transport->taps && strcmp(transport->taps, other->family) == 0;
}

static bool is_default(const struct transport *transport)
{
    return strcmp(transport->name, TRANSPORT_DEFAULT) == 0;
}

ridl_status transport_join(const struct transport *writer, const struct transport *reader,
                           const struct transport **carrier)
{
    bool is_kin = strcmp(writer->family, reader->family) == 0;
    if (writer == reader || taps(reader, writer) ||
        (is_kin && (is_default(writer) || is_default(reader))))
        *carrier = reader;
    else if (is_default(reader) && taps(writer, reader))
        *carrier = writer;
    else
        return fail(RIDL_MISMATCH,
                    "the reading end asks for the transport '%s', but the other uses '%s'",
                    reader->name, writer->name);
    return RIDL_OK;
}

ridl_status lane_note_send(const struct lane_peer *peer, uint32_t kind, const void *body,
                           size_t size, const struct packet_fds *fds)
{
    struct lane_note note = {.lane = peer->lane, .kind = kind};
    snprintf(note.family, sizeof note.family, "%s", peer->carrier->family);
    memcpy(note.body, body, size);
    return packet_send(peer->socket, &note, sizeof note, fds);
}
