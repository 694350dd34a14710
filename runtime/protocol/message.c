#include "runtime/protocol/message.h"

#include <string.h>

#define ENDS(text) (memchr(text, 0, sizeof(text)) != NULL)

ridl_status message_check(const struct broker_message *message)
{
    if (message->version != PROTOCOL_VERSION)
        return fail(RIDL_MISMATCH,
                    "one side speaks version %u of the broker's protocol, and the "
                    "other version %d",
                    message->version, PROTOCOL_VERSION);
    bool whole = ENDS(message->node) && ENDS(message->channel) && ENDS(message->text) &&
                 ENDS(message->terms.contract) && message->terms.kind <= RIDL_COMMAND &&
                 message->status <= RIDL_SYSTEM;
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        whole &= ENDS(message->terms.types[role].name) && ENDS(message->terms.types[role].hash);
    return whole ? RIDL_OK : fail(RIDL_INVALID, "a broker message is malformed");
}

ridl_status name_check(const char *what, const char *name, size_t size)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789._-/";
    if (!name || !*name)
        return fail(RIDL_INVALID, "the %s is empty", what);
    size_t good = strspn(name, allowed);
    if (good >= size)
        return fail(RIDL_INVALID, "the %s '%.32s...' is longer than %zu characters", what, name,
                    size - 1);
    if (name[good])
        return fail(RIDL_INVALID,
                    "the %s may have only letters, digits and ._-/, but has byte "
                    "0x%02x after '%.*s'",
                    what, (unsigned char)name[good], (int)good, name);
    return RIDL_OK;
}

const char *kind_name(ridl_kind kind)
{
    static const char *const names[] = {
        [RIDL_OUTPUT_STREAM] = "an output stream",
        [RIDL_INPUT_STREAM] = "an input stream",
        [RIDL_QUERY] = "a query",
        [RIDL_COMMAND] = "a command",
    };
    return names[kind];
}
