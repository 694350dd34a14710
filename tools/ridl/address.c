#include "tools/ridl/address.h"

#include "tools/ridl/subcommand.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct search {
    const char *address, *suffix;
    char node[RIDL_NODE_NAME_SIZE];
    ridl_provider *known; /* the live ones, and then those in files, which have no node */
    size_t live_count, count;
};

ridl_node *open_tool_node(void)
{
    char name[RIDL_NODE_NAME_SIZE];
    snprintf(name, sizeof name, "%s %d", program_invocation_name, getpid());
    for (char *space; (space = strchr(name, ' '));)
        *space = '.';
    ridl_node *node;
    if (ridl_node_open(name, NULL, &node) == RIDL_OK)
        return node;
    complain_of_ridl();
    return NULL;
}

const char *kind_name(ridl_kind kind)
{
    static const char *const names[] = {"output stream", "input stream", "query", "command"};
    return names[kind];
}

static const char *suffix_of(const char *address)
{
    const char *colon = strchr(address, ':'), *suffix = colon ? colon + 1 : address;
    return suffix + (*suffix == '/'); /* as ROS users write a topic */
}

static bool ends_with_parts(const char *id, const char *suffix)
{
    size_t length = strlen(id), wanted = strlen(suffix);
    return length >= wanted && strcmp(id + length - wanted, suffix) == 0 &&
           (length == wanted || id[length - wanted - 1] == '/');
}

bool address_matches(const char *address, const char *node, const char *contract_id)
{
    size_t length = strcspn(address, ":");
    return (!address[length] || (strncmp(address, node, length) == 0 && !node[length])) &&
           ends_with_parts(contract_id, suffix_of(address));
}

static void add_files(struct search *search)
{
    char *lines = need_memory(ridl_list_contracts()), *rest;
    size_t most = search->count + 1;
    for (const char *at = lines; *at; at++)
        most += *at == '\n';
    search->known = need_memory(reallocarray(search->known, most, sizeof *search->known));
    for (char *id = strtok_r(lines, "\n", &rest); id; id = strtok_r(NULL, "\n", &rest)) {
        ridl_provider *entry = &search->known[search->count++];
        *entry = (ridl_provider){0};
        snprintf(entry->contract, sizeof entry->contract, "%s", id);
    }
    free(lines);
}

static bool fits(const struct search *search, size_t index, bool on_any_node)
{
    const ridl_provider *entry = &search->known[index];
    return on_any_node ? ends_with_parts(entry->contract, search->suffix)
                       : address_matches(search->address, entry->node, entry->contract);
}

/* A whole id wins over the ends of longer ones. */
static const char *best_fit(const struct search *search, size_t count, bool on_any_node)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (fits(search, i, on_any_node) &&
            (best == count || strcmp(search->known[i].contract, search->suffix) == 0))
            best = i;
    return best < count ? search->known[best].contract : NULL;
}

static bool is_unrivalled(const struct search *search, size_t count, bool on_any_node,
                          const char *id)
{
    const char *listed = NULL;
    for (size_t i = 0; i < count && strcmp(id, search->suffix) != 0; i++) {
        const char *other = search->known[i].contract;
        if (!fits(search, i, on_any_node) || strcmp(other, id) == 0 ||
            (listed && strcmp(other, listed) == 0))
            continue;
        if (!listed)
            say("'%s' fits several contracts; give more of one:\n  %s", search->suffix, id);
        print_safely(stderr, "  %s\n", listed = other);
    }
    return !listed;
}

static void report_unknown(const struct search *search)
{
    const char *likely = NULL;
    for (size_t i = 0; i < search->count; i++) {
        for (const char *parts = search->known[i].contract; parts;) {
            likely = ridl_likelier_name(search->suffix, likely, parts);
            parts = strchr(parts, '/');
            parts = parts ? parts + 1 : NULL;
        }
    }
    if (likely)
        say("there is no contract '%s'; did you mean '%s'?", search->suffix, likely);
    else
        say("there is no contract '%s': none is live, in RIDL_PATH or in the catalog",
            search->suffix);
}

static const char *find_id(struct search *search)
{
    const char *id = best_fit(search, search->live_count, false);
    if (id)
        return is_unrivalled(search, search->live_count, false, id) ? id : NULL;
    add_files(search);
    size_t count = best_fit(search, search->live_count, true) ? search->live_count : search->count;
    if ((id = best_fit(search, count, true)))
        return is_unrivalled(search, count, true, id) ? id : NULL;
    report_unknown(search);
    return NULL;
}

static bool provides(const struct search *search, size_t index, const char *id)
{
    return strcmp(search->known[index].contract, id) == 0 && fits(search, index, false);
}

static bool load(ridl_node *node, const struct search *search, const char *id,
                 struct channel *channel)
{
    const char *provider = NULL;
    for (size_t i = 0; i < search->live_count; i++)
        if (provides(search, i, id) && channel->providers++ == 0)
            provider = search->known[i].node;
    snprintf(channel->node, sizeof channel->node, "%s",
             provider && channel->providers == 1 ? provider : search->node);
    if (ridl_contract_load(node, id, provider, &channel->contract) == RIDL_OK)
        return true;
    complain_of_ridl();
    return false;
}

static bool is_wanted(const struct search *search, const struct channel *channel, unsigned kinds,
                      bool needs_one)
{
    static const char *const tools[] = {"echo", "pub", "call", "send"};
    const ridl_contract *contract = channel->contract;
    if (!(kinds & KIND_BIT(contract->kind))) {
        say("%s is %s %s; try 'ridl %s'", contract->id, contract->kind < RIDL_QUERY ? "an" : "a",
            kind_name(contract->kind), tools[contract->kind]);
        return false;
    }
    if (!needs_one || channel->providers <= 1)
        return true;
    say("%s has %zu providers; name one:", contract->id, channel->providers);
    for (size_t i = 0; i < search->live_count; i++)
        if (provides(search, i, contract->id))
            print_safely(stderr, "  %s:%s\n", search->known[i].node, search->suffix);
    return false;
}

static bool find(ridl_node *node, const char *address, unsigned kinds, bool needs_one,
                 struct channel *channel)
{
    *channel = (struct channel){0};
    struct search search = {.address = address, .suffix = suffix_of(address)};
    size_t node_length = strchr(address, ':') ? strcspn(address, ":") : 0;
    if (*address == ':' || node_length >= sizeof search.node) {
        say("'%s' is neither CONTRACT nor NODE:CONTRACT", address);
        return false;
    }
    memcpy(search.node, address, node_length);
    if (ridl_list_providers(node, NULL, &search.known, &search.live_count) != RIDL_OK) {
        complain_of_ridl();
        return false;
    }
    search.count = search.live_count;
    const char *id = find_id(&search);
    bool found =
        id && load(node, &search, id, channel) && is_wanted(&search, channel, kinds, needs_one);
    if (!found) {
        ridl_contract_free(channel->contract);
        channel->contract = NULL;
    }
    free(search.known);
    return found;
}

bool find_channel(ridl_node *node, const char *address, unsigned kinds, struct channel *channel)
{
    return find(node, address, kinds, false, channel);
}

bool find_one_channel(ridl_node *node, const char *address, unsigned kinds, struct channel *channel)
{
    return find(node, address, kinds, true, channel);
}
