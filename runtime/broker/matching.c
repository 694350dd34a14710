#include "runtime/broker/broker.h"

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
