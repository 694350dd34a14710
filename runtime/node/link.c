#include "runtime/node/link.h"

#include "runtime/message/verify.h"
#include "transport/os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <utlist.h>

#define SENDING_PAUSE RIDL_MS(1)

enum {
    /* Links of dead peers wait to be read. Past these bounds, the oldest is counted as lost. */
    MOST_UNREAD_LINKS = 64,
    MOST_UNREAD_BYTES = 256 << 20,
    MOST_UNREAD_LOSSLESS_LINKS = 1024,
    /* Ours; transports number theirs from 1. Its status is RIDL_OK, RIDL_PEER_LOST from an
     * end that retires, or else a refusal. */
    NOTE_VERDICT = 0,
};

struct verdict {
    uint32_t status;
    char reason[LANE_NOTE_BODY - sizeof(uint32_t)];
};

static bool is_live(const struct link *link)
{
    return !link->gone && !link->left && !link->abandoned;
}

struct link *link_find_live(const struct endpoint *endpoint)
{
    struct link *link = endpoint->links;
    while (link && !is_live(link))
        link = link->next;
    return link;
}

static unsigned lanes_read(const struct link *link)
{
    unsigned roles = 0;
    for (unsigned role = 0; role < RIDL_ROLE_COUNT; role++)
        roles |= link->lanes[role].reader ? 1U << role : 0;
    return roles;
}

bool link_is_ready(const struct link *link)
{
    const struct endpoint *endpoint = link->endpoint;
    return (lanes_read(link) & endpoint->awaits) == endpoint->awaits &&
           (endpoint->provides || !endpoint->writer || link->accepted);
}

static void set_counts(struct link *link, bool counts)
{
    if (counts != link->counts)
        peers_change(link, counts);
    if (counts && !link->counts && !link->endpoint->provides)
        link->endpoint->refusal.status = RIDL_OK;
    link->counts = counts;
}

static void recount(struct link *link)
{
    /* First, so that a thread which sees the new count also looks at its links again. */
    endpoint_changed(link->endpoint);
    set_counts(link, is_live(link) && link_is_ready(link));
}

static void drop_seats(struct link *link)
{
    for (struct link_lane *lane = link->lanes; lane < link->lanes + RIDL_ROLE_COUNT; lane++) {
        if (lane->seat)
            lane->writer->ops->drop(lane->writer, lane->seat);
        lane->seat = NULL;
    }
    if (link->holds_mirror)
        mirror_leave(&link->endpoint->mirror);
    link->holds_mirror = false;
}

static void close_readers(struct link *link)
{
    for (struct link_lane *lane = link->lanes; lane < link->lanes + RIDL_ROLE_COUNT; lane++) {
        if (lane->reader) {
            link->endpoint->missed += lane->reader->ops->stop(lane->reader);
            lane->reader->ops->close(lane->reader);
        }
        lane->reader = NULL;
    }
}

void link_close(struct link *link)
{
    drop_seats(link);
    close_readers(link);
    io_loop_unwatch(control_loop(), &link->watch);
    fd_close(&link->watch.fd);
    fd_close(&link->peer_doorbell);
    set_counts(link, false);
    DL_DELETE(link->endpoint->links, link);
    free(link);
}

void link_abandon(struct link *link)
{
    link->abandoned = true;
    recount(link);
    if (link->adopted)
        return;
    /* The peer may yet hold samples of ours, so the seats stay until it hangs up in turn. */
    close_readers(link);
    shutdown(link->watch.fd, SHUT_WR);
}

void link_let_go(struct link *link)
{
    link->adopted = false;
    link_abandon(link);
    if (link->gone)
        link_close(link);
}

static void refuse(struct endpoint *endpoint, const char *provider, ridl_status status,
                   const char *reason)
{
    if (endpoint->provides)
        return;
    fail(status, "cannot link to %s of '%s': %s", endpoint->contract->id, provider, reason);
    refusal_set(&endpoint->refusal, status, ridl_last_error());
    endpoint_retry_later(endpoint);
    endpoint_changed(endpoint);
}

static void send_verdict(const struct link *link, ridl_status status, const char *reason)
{
    struct verdict verdict = {.status = status};
    snprintf(verdict.reason, sizeof verdict.reason, "%s", reason);
    struct lane_note note = {.kind = NOTE_VERDICT};
    memcpy(note.body, &verdict, sizeof verdict);
    packet_send(link->watch.fd, &note, sizeof note, NULL);
}

void link_fail(struct link *link, ridl_status status)
{
    char reason[ERROR_TEXT_SIZE];
    snprintf(reason, sizeof reason, "%s", ridl_last_error());
    send_verdict(link, status, reason);
    refuse(link->endpoint, link->peer_node, status, reason);
    link_abandon(link);
}

void link_leave(struct link *link)
{
    if (!link->adopted) {
        link_close(link);
        return;
    }
    for (struct link_lane *lane = link->lanes; lane < link->lanes + RIDL_ROLE_COUNT; lane++)
        if (lane->reader)
            lane->reader->ops->stop(lane->reader);
    send_verdict(link, RIDL_PEER_LOST, "");
    link_abandon(link);
}

static void hear_verdict(struct link *link, const struct lane_note *note)
{
    struct verdict verdict;
    memcpy(&verdict, note->body, sizeof verdict);
    if (verdict.status == RIDL_OK || verdict.status == RIDL_PEER_LOST) {
        link->accepted |= verdict.status == RIDL_OK;
        link->left = verdict.status == RIDL_PEER_LOST;
        if (link->left && !link->endpoint->provides)
            endpoint_retry_later(link->endpoint);
        recount(link);
        return;
    }
    verdict.reason[sizeof verdict.reason - 1] = 0;
    bool is_status = verdict.status > RIDL_PEER_LOST && verdict.status <= RIDL_SYSTEM;
    refuse(link->endpoint, link->peer_node, is_status ? verdict.status : RIDL_INVALID,
           verdict.reason);
    link_abandon(link);
}

static ridl_status hear_lane(struct link *link, const struct lane_note *note,
                             struct packet_fds *fds)
{
    struct endpoint *endpoint = link->endpoint;
    if (note->lane >= RIDL_ROLE_COUNT)
        return fail(RIDL_INVALID, "the other end sent a note for no lane");
    struct link_lane *lane = &link->lanes[note->lane];
    const struct transport *transport = lane->peer.carrier;
    if (!transport || strncmp(note->family, transport->family, sizeof note->family) != 0)
        return fail(RIDL_MISMATCH, "the other end sent a note of a transport that was not agreed");
    if (lane->seat) {
        lane->writer->ops->receive(lane->writer, lane->seat, note);
        return RIDL_OK;
    }
    const struct lane_demand *demand = &lane->demand;
    if (!demand->max_holds)
        return fail(RIDL_INVALID, "the other end offered a lane that this one does not read");

    ridl_status status = lane->reader ? lane->reader->ops->receive(lane->reader, note, fds)
                                      : transport->open_reader(transport, &lane->peer, demand, note,
                                                               fds, &lane->reader);
    if (status != RIDL_OK)
        return status;
    endpoint->last_source = lane->reader->source;
    if (endpoint->provides && !link->counts)
        send_verdict(link, RIDL_OK, "");
    recount(link); /* which also wakes a user thread that was waiting for this note */
    return RIDL_OK;
}

/* The newest is always kept. */
static void drop_oldest_unread(struct endpoint *endpoint)
{
    size_t count = 0, bytes = 0;
    for (struct link *link = endpoint->links->prev, *older; link; link = older) {
        older = link == endpoint->links ? NULL : link->prev;
        if (!link->gone || link->adopted)
            continue;
        bool is_lossless = false;
        for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
            bytes += link->lanes[role].reader ? link->lanes[role].reader->shared_bytes : 0;
            is_lossless |= link->lanes[role].demand.lossless;
        }
        count++;
        if (is_lossless ? count > MOST_UNREAD_LOSSLESS_LINKS
                        : count > MOST_UNREAD_LINKS || (count > 1 && bytes > MOST_UNREAD_BYTES))
            link_close(link);
    }
}

static void hang_up(struct link *link)
{
    struct endpoint *endpoint = link->endpoint;
    link->gone = true;
    io_loop_unwatch(control_loop(), &link->watch);
    drop_seats(link);
    for (struct link_lane *lane = link->lanes; lane < link->lanes + RIDL_ROLE_COUNT; lane++)
        if (lane->reader && lane->reader->ops->outlive)
            lane->reader->ops->outlive(lane->reader);
    recount(link);
    if (!endpoint->provides)
        endpoint_retry_later(endpoint);
    if (link->adopted)
        return;
    if (lanes_read(link))
        drop_oldest_unread(endpoint);
    else
        link_close(link);
}

/* False if the peer has hung up, which may free a link that is not adopted. */
static bool read_notes(struct link *link)
{
    for (;;) {
        struct lane_note note;
        struct packet_fds fds;
        ridl_status status = packet_receive(link->watch.fd, &note, sizeof note, &fds);
        if (status == RIDL_TIMEOUT)
            return true;
        if (status == RIDL_PEER_LOST) {
            hang_up(link);
            return false;
        }
        if (!link->abandoned) {
            if (status == RIDL_OK && note.kind == NOTE_VERDICT)
                hear_verdict(link, &note);
            else if (status != RIDL_OK || (status = hear_lane(link, &note, &fds)) != RIDL_OK)
                link_fail(link, status);
        }
        packet_fds_close(&fds);
    }
}

static void socket_ready(struct io_watch *watch)
{
    read_notes(CONTAINER_OF(watch, struct link, watch));
}

static void read_notes_for_user(struct lane_peer *peer)
{
    struct link *link = CONTAINER_OF(peer, struct link_lane, peer)->link;
    control_lock();
    if (!link->gone)
        read_notes(link);
    control_unlock();
}

static ridl_status verify(struct lane_peer *peer, const void *sample, size_t size)
{
    const struct endpoint *endpoint = CONTAINER_OF(peer, struct link_lane, peer)->link->endpoint;
    if (endpoint_reads_mirror(endpoint))
        return mirror_verify(endpoint->contract, sample, size);
    const ridl_type *type = endpoint->contract->types[peer->lane];
    return endpoint->ops->verify ? endpoint->ops->verify(type, peer->lane, sample, size)
                                 : message_verify(type, sample, size);
}

static bool is_sending(const struct endpoint *endpoint)
{
    for (const struct link *link = endpoint->links; link; link = link->next) {
        for (const struct link_lane *lane = link->lanes; lane < link->lanes + RIDL_ROLE_COUNT;
             lane++)
            if (lane->seat && lane->writer->ops->is_sending &&
                lane->writer->ops->is_sending(lane->writer, lane->seat))
                return true;
    }
    return false;
}

void links_finish_sending(const struct endpoint *endpoint)
{
    while (is_sending(endpoint))
        control_wait(deadline_after(SENDING_PAUSE));
}

ridl_status link_admit(struct link *link, ridl_role role, struct lane_writer *writer)
{
    struct link_lane *lane = &link->lanes[role];
    lane->writer = writer;
    if (link->gone)
        return RIDL_PEER_LOST;
    if (!lane->peer.carrier)
        return fail(RIDL_INVALID, "the other end does not read a lane that it should");
    const struct transport *carrier = lane->peer.carrier;
    return (carrier->admit ? carrier->admit : writer->ops->admit)(writer, &lane->peer,
                                                                  &lane->peer_demand, &lane->seat);
}

static struct lane_demand grant(struct lane_demand demand, bool writer_is_lossless)
{
    demand.lossless = (demand.lossless || writer_is_lossless) && !demand.observes;
    return demand;
}

static void agree_on_demands(struct link *link, const struct terms *theirs)
{
    const struct endpoint *endpoint = link->endpoint;
    link->is_observer = theirs->demands[MIRROR_LANE].observes;
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        struct link_lane *lane = &link->lanes[role];
        if (!link->is_observer) /* an observer sends nothing */
            lane->demand = grant(endpoint->demands[role], theirs->is_lossless);
        lane->peer_demand = grant(theirs->demands[role], endpoint->makes_lossless);
    }
}

static ridl_status create(struct endpoint *endpoint, const struct broker_message *introduction,
                          struct packet_fds *fds, struct link **result)
{
    if (fds->count != 2)
        return RIDL_SYSTEM; /* the receive that lost them said why */
    struct link *link = calloc(1, sizeof *link);
    if (!link)
        return fail_errno("cannot make a link");
    link->endpoint = endpoint;
    link->watch = (struct io_watch){.fd = packet_fds_take(fds, 0), .ready = socket_ready};
    link->peer_doorbell = packet_fds_take(fds, 1);
    link->peer_id = introduction->peer;
    memcpy(link->peer_node, introduction->node, sizeof link->peer_node);
    for (uint32_t role = 0; role < RIDL_ROLE_COUNT; role++)
        link->lanes[role] = (struct link_lane){.peer = {.lane = role,
                                                        .socket = link->watch.fd,
                                                        .doorbell = link->peer_doorbell,
                                                        .read_notes = read_notes_for_user,
                                                        .own_doorbell = endpoint->waiter.doorbell,
                                                        .verify = verify},
                                               .link = link};
    agree_on_demands(link, &introduction->terms);
    DL_APPEND(endpoint->links, link);
    ridl_status status = io_loop_watch(control_loop(), &link->watch);
    if (status == RIDL_OK)
        *result = link;
    else
        link_close(link);
    return status;
}

static bool is_default(const struct transport *transport)
{
    return strcmp(transport->name, TRANSPORT_DEFAULT) == 0;
}

static ridl_status join(const struct link *link, const struct transport *writer,
                        const struct transport *reader, const struct lane_demand *demand,
                        const struct transport **carrier)
{
    if (demand->observes && link->endpoint->contract->kind != RIDL_OUTPUT_STREAM)
        writer = transport_for_copies(writer);
    return transport_join(writer, demand->observes && is_default(reader) ? writer : reader,
                          carrier);
}

/* Both ends work this out alike, for every lane that either reads, before any is opened. */
static ridl_status choose_carriers(struct link *link, const char *peers_transport)
{
    const struct transport *ours = link->endpoint->transport, *theirs;
    if (transport_find(peers_transport, &theirs) != RIDL_OK)
        return fail(RIDL_MISMATCH, "the two ends have different transports: %s", ridl_last_error());
    link->transport = is_default(ours) ? theirs : ours;
    ridl_status status = RIDL_OK;
    for (size_t role = 0; role < RIDL_ROLE_COUNT && status == RIDL_OK; role++) {
        struct link_lane *lane = &link->lanes[role];
        if (lane->demand.max_holds)
            status = join(link, theirs, ours, &lane->demand, &lane->peer.carrier);
        else if (lane->peer_demand.max_holds && !endpoint_reads_mirror(link->endpoint))
            status = join(link, ours, theirs, &lane->peer_demand, &lane->peer.carrier);
    }
    return status;
}

/* What a consumer sends must reach one provider only, so it keeps to one that may still live. */
static bool is_still_sending(struct endpoint *consumer)
{
    struct link *link = consumer->links;
    while (link && (link->left || !link->lanes[consumer->writer_role].seat))
        link = link->next;
    return link && read_notes(link) && !link->left;
}

static ridl_status admit_to_mirror(struct link *link)
{
    struct lane_writer *writer;
    ridl_status status = mirror_join(link->endpoint, &writer);
    link->holds_mirror = status == RIDL_OK;
    return status == RIDL_OK ? link_admit(link, MIRROR_LANE, writer) : status;
}

void link_open(struct endpoint *endpoint, const struct broker_message *introduction,
               struct packet_fds *fds)
{
    if (!endpoint->provides && endpoint->writer && is_still_sending(endpoint))
        return;
    struct link *link = NULL;
    ridl_status status = create(endpoint, introduction, fds, &link);
    if (!link) {
        refuse(endpoint, introduction->node, status, ridl_last_error());
        return;
    }
    size_t live = 0;
    for (const struct link *other = endpoint->links; other; other = other->next)
        live += is_live(other);
    if (live > LANE_MAX_READERS)
        status = fail(RIDL_LIMIT, "the provider has its limit of %d consumers", LANE_MAX_READERS);
    else
        status = choose_carriers(link, introduction->terms.transport);
    if (status == RIDL_OK && endpoint->writer)
        status = link_admit(link, endpoint->writer_role, endpoint->writer);
    else if (status == RIDL_OK && link->is_observer && endpoint->provides)
        status = admit_to_mirror(link);

    if (status == RIDL_OK)
        recount(link);
    else if (status == RIDL_PEER_LOST)
        link_abandon(link);
    else
        link_fail(link, status);
}
