#include "runtime/broker/broker.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>

enum {
    NAME_HASH_BYTES = 8
};

ridl_status matching_check(const struct entry *provider, const struct entry *consumer)
{
    const struct terms *offered = &provider->terms, *wanted = &consumer->terms;
    const char *contract = offered->contract;
    const char *provider_node = provider->client->node, *consumer_node = consumer->client->node;
    if (offered->major_version != wanted->major_version)
        return fail(RIDL_MISMATCH,
                    "%s is version %u.%u in provider '%s', but %u.%u in consumer '%s'", contract,
                    offered->major_version, offered->minor_version, provider_node,
                    wanted->major_version, wanted->minor_version, consumer_node);
    if (offered->kind != wanted->kind)
        return fail(RIDL_MISMATCH, "%s is %s in provider '%s', but %s in consumer '%s'", contract,
                    kind_name(offered->kind), provider_node, kind_name(wanted->kind),
                    consumer_node);
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        const char *ours = offered->types[role].name, *theirs = wanted->types[role].name;
        if (strcmp(offered->types[role].hash, wanted->types[role].hash) != 0)
            return fail(RIDL_MISMATCH,
                        "the type hashes of %s differ: provider '%s' has %s %s, but consumer '%s' "
                        "has %s %s",
                        contract, provider_node, *ours ? ours : "no type",
                        offered->types[role].hash, consumer_node, *theirs ? theirs : "no type",
                        wanted->types[role].hash);
    }
    return RIDL_OK;
}

/* From the node and the contract alone, so that the next broker gives the same name. */
void matching_name_channel(struct entry *provider)
{
    const char *node = provider->client->node, *contract = provider->terms.contract;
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
    snprintf(provider->channel, sizeof provider->channel, "ridl-%.*s-%s", length < 32 ? length : 32,
             name, hex);
}
