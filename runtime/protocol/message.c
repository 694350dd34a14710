#include "runtime/protocol/message.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <string.h>

enum {
    NAME_HASH_BYTES = 8
};

#define ENDS(text) (memchr(text, 0, sizeof(text)) != NULL)

ridl_status message_check(const struct broker_message *message)
{
    if (message->version != PROTOCOL_VERSION)
        return fail(RIDL_MISMATCH,
                    "one side speaks version %u of the broker's protocol, and the "
                    "other version %d",
                    message->version, PROTOCOL_VERSION);
    bool whole = ENDS(message->node) && ENDS(message->channel) && ENDS(message->text) &&
                 ENDS(message->terms.contract) && ENDS(message->terms.transport) &&
                 message->terms.kind <= RIDL_COMMAND && message->status <= RIDL_SYSTEM;
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        whole &= ENDS(message->terms.types[role].name) && ENDS(message->terms.types[role].hash);
    return whole ? RIDL_OK : fail(RIDL_INVALID, "a broker message is malformed");
}

ridl_status check_name(const char *what, const char *name, size_t size)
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

void channel_name(const char *node, const char *contract, char channel[CHANNEL_NAME_SIZE])
{
    struct sha256_ctx hash;
    uint8_t digest[NAME_HASH_BYTES];
    sha256_init(&hash);
    sha256_update(&hash, strlen(node) + 1, (const uint8_t *)node);
    sha256_update(&hash, strlen(contract), (const uint8_t *)contract);
    sha256_digest(&hash, sizeof digest, digest);
    char hex[BASE16_ENCODE_LENGTH(NAME_HASH_BYTES) + 1] = "";
    base16_encode_update(hex, sizeof digest, digest);

    const char *slash = strrchr(contract, '/');
    const char *name = slash ? slash + 1 : contract;
    int length = (int)strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    snprintf(channel, CHANNEL_NAME_SIZE, "ridl-%.*s-%s", length < 32 ? length : 32, name, hex);
}
