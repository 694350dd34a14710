#include "runtime/node/mirror.h"

#include "runtime/message/message.h"
#include "runtime/message/verify.h"
#include "runtime/node/endpoint.h"

#include <string.h>
#include <sys/param.h>

struct record {
    ridl_call call;
    int64_t time;
    uint64_t dropped;
    uint32_t event, outcome;
    char texts[]; /* the peer's name and then the reason, each ended by a zero */
};

static size_t record_offset(size_t message_size)
{
    return sizeof(struct message_prefix) + roundup(message_size, _Alignof(struct record));
}

static const struct record *record_of(const void *message)
{
    const struct message_prefix *prefix = message_prefix(message);
    return (const void *)((const char *)prefix + record_offset(prefix->size));
}

static void set_writer(struct mirror *mirror, struct lane_writer *writer)
{
    pthread_mutex_lock(&mirror->lock);
    mirror->writer = writer;
    mirror->dropped = 0;
    mirror->is_on = writer != NULL;
    pthread_mutex_unlock(&mirror->lock);
}

ridl_status mirror_join(struct endpoint *provider, struct lane_writer **writer)
{
    struct mirror *mirror = &provider->mirror;
    if (mirror->observers == 0) {
        const struct transport *transport = transport_for_copies(provider->transport);
        struct lane_config config = {.host = &provider->node->host,
                                     .channel = provider->channel,
                                     .max_depth = LANE_MAX_DEPTH,
                                     .max_loans = 1,
                                     .max_readers = LANE_MAX_READERS,
                                     .bulky = true};
        ridl_status status = transport->open_writer(transport, &config, writer);
        if (status != RIDL_OK)
            return status;
        set_writer(mirror, *writer);
    }
    mirror->observers++;
    *writer = mirror->writer;
    return RIDL_OK;
}

void mirror_leave(struct mirror *mirror)
{
    struct lane_writer *writer = mirror->writer;
    if (--mirror->observers > 0)
        return;
    set_writer(mirror, NULL);
    writer->ops->close(writer);
}

static bool copy(struct mirror *mirror, const struct reflection *what)
{
    static const struct message_prefix no_message;
    const struct message_prefix *prefix =
        what->message ? message_prefix(what->message) : &no_message;
    const char *reason = what->reason ? what->reason : "";
    size_t offset = record_offset(prefix->size), peer_size = strlen(what->peer) + 1;
    size_t reason_size = strlen(reason) + 1;
    size_t size = offset + sizeof(struct record) + peer_size + reason_size;
    struct lane_writer *writer = mirror->writer;
    struct lane_loan loan;
    if (size > LANE_MAX_SAMPLE || writer->ops->loan(writer, size, &loan) != RIDL_OK)
        return false;

    memcpy(loan.sample, prefix, sizeof *prefix + prefix->size);
    struct record *record = (void *)((char *)loan.sample + offset);
    *record = (struct record){what->call, what->time, mirror->dropped, what->event, what->outcome};
    memcpy(mempcpy(record->texts, what->peer, peer_size), reason, reason_size);
    if (writer->ops->publish(writer, loan.token, size) == RIDL_OK)
        return true;
    writer->ops->discard(writer, loan.token);
    return false;
}

void mirror_show(struct mirror *mirror, const struct reflection *what)
{
    pthread_mutex_lock(&mirror->lock);
    if (mirror->writer)
        mirror->dropped = copy(mirror, what) ? 0 : mirror->dropped + 1;
    pthread_mutex_unlock(&mirror->lock);
}

static ridl_role role_of(ridl_event event)
{
    return event <= RIDL_EVENT_CANCEL     ? RIDL_ROLE_INPUT
           : event == RIDL_EVENT_PROGRESS ? RIDL_ROLE_OUTPUT
                                          : RIDL_ROLE_RESULT;
}

ridl_status mirror_verify(const ridl_contract *contract, const void *sample, size_t size)
{
    const struct message_prefix *prefix = sample;
    if (size < sizeof *prefix || size < record_offset(prefix->size) + sizeof(struct record))
        return fail(RIDL_INVALID, "a malformed observation came: it is cut short");
    const struct record *record = record_of(prefix + 1);
    const char *last = (const char *)sample + size - 1;
    if (record->event > RIDL_EVENT_OUTCOME || record->outcome > RIDL_SYSTEM ||
        last < record->texts || *last || !memchr(record->texts, 0, (size_t)(last - record->texts)))
        return fail(RIDL_INVALID, "a malformed observation came: its record is wrong");
    const ridl_type *type = contract->types[role_of(record->event)];
    if (prefix->size == 0)
        return RIDL_OK;
    return type ? message_verify(type, sample, sizeof *prefix + prefix->size)
                : fail(RIDL_INVALID, "a malformed observation came: the contract lacks its role");
}

void mirror_correct_info(const void *message, ridl_sample_info *info)
{
    const struct record *record = record_of(message);
    info->lost += record->dropped;
    if (record->time) {
        info->publish_time = record->time;
        info->sender = record->texts;
    }
}

ridl_observation mirror_read(const ridl_contract *contract, const void *message)
{
    const struct record *record = record_of(message);
    ridl_role role = role_of(record->event);
    size_t size = message_prefix(message)->size;
    return (ridl_observation){.event = record->event,
                              .role = role,
                              .type = size ? contract->types[role] : NULL,
                              .size = size,
                              .call = record->call,
                              .client = record->call ? record->texts : "",
                              .outcome = record->outcome,
                              .reason = record->texts + strlen(record->texts) + 1};
}
