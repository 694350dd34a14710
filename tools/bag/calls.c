#include "tools/bag/calls.h"

#include "tools/bag/error.h"
#include "tools/bag/reader.h"

#include <sys/param.h>

static const char *const names[] = {[RIDL_EVENT_REQUEST] = "request",
                                    [RIDL_EVENT_CANCEL] = "cancel",
                                    [RIDL_EVENT_ACCEPTED] = "accepted",
                                    [RIDL_EVENT_OUTCOME] = "outcome"};

const char call_event_definition[] =
    "uint32 call     # the same in the call's request, progress and result\n"
    "string event    # request, cancel, accepted or outcome\n"
    "string client   # the node that made the call\n"
    "string outcome  # of the last event: RIDL_OK, RIDL_FAILED, ...\n"
    "string reason\n";

static void put_cdr_string(struct buffer *to, const char *text)
{
    put_number(to, 0, -to->size % 4);
    put_number(to, strlen(text) + 1, 4);
    put_bytes(to, text, strlen(text) + 1);
}

void call_event_encode(struct buffer *payload, uint32_t call, const ridl_observation *seen)
{
    payload->size = 0;
    put_bytes(payload, "\0\1\0\0", 4);
    put_number(payload, call, sizeof call);
    put_cdr_string(payload, names[seen->event]);
    put_cdr_string(payload, seen->client);
    put_cdr_string(payload,
                   seen->event == RIDL_EVENT_OUTCOME ? ridl_status_name(seen->outcome) : "");
    put_cdr_string(payload, seen->reason);
}

static const bag_channel *channel_of(const bag_reader *reader, const bag_message *message)
{
    return &bag_summary_of(reader)->channels[message->channel];
}

static bool is_of_call(const bag_channel *channel)
{
    return channel->kind == RIDL_QUERY || channel->kind == RIDL_COMMAND;
}

size_t bag_payload_size(const bag_reader *reader, const bag_message *message)
{
    const bag_channel *channel = channel_of(reader, message);
    bool has_number = is_of_call(channel) && channel->role != EVENTS_ROLE;
    return message->size - (has_number ? MIN(message->size, sizeof(uint32_t)) : 0);
}

ridl_status bag_call_event(const bag_reader *reader, const bag_message *message, ridl_event *event,
                           ridl_call *call)
{
    static const ridl_event of_role[] = {RIDL_EVENT_REQUEST, RIDL_EVENT_PROGRESS,
                                         RIDL_EVENT_SAMPLE};
    const bag_channel *channel = channel_of(reader, message);
    if (!is_of_call(channel))
        return bag_fail(RIDL_INVALID, "%s is a stream, and has no calls", channel->topic);
    struct slice bytes = {message->data, message->size, false};
    take_bytes(&bytes, channel->role == EVENTS_ROLE ? 4 : bag_payload_size(reader, message));
    *call = take_number(&bytes, sizeof(uint32_t));
    if (channel->role != EVENTS_ROLE && !bytes.overrun) {
        *event = of_role[channel->role];
        return RIDL_OK;
    }
    struct slice name = take_counted(&bytes);
    name.size -= name.size > 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i] && slice_is(name, names[i])) {
            bool has_payload = i == RIDL_EVENT_REQUEST && *channel->role_types[RIDL_ROLE_INPUT];
            *event = has_payload ? RIDL_EVENT_SAMPLE : (ridl_event)i;
            return RIDL_OK;
        }
    return bag_fail(RIDL_INVALID, "a message on %s is malformed", channel->topic);
}
