#include "tools/ridl/address.h"

#include "tools/ridl/subcommand.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define NOTICE_AFTER RIDL_MS(500)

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
    if (search->count > search->live_count)
        return;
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

/* A whole id wins over the ends of longer ones. `count` if none fits. */
static size_t best_fit(const struct search *search, size_t count, bool on_any_node)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (fits(search, i, on_any_node) &&
            (best == count || strcmp(search->known[i].contract, search->suffix) == 0))
            best = i;
    return best;
}

static bool any_fits(const struct search *search, size_t count, bool on_any_node)
{
    return best_fit(search, count, on_any_node) < count;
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

/* The named node's contracts come first, then all that are live, then those in files. */
static bool find_id(struct search *search, const char **id)
{
    size_t count = search->live_count;
    bool on_any_node = !any_fits(search, count, false);
    if (!any_fits(search, count, true)) {
        add_files(search);
        count = search->count;
    }
    size_t best = best_fit(search, count, on_any_node);
    if (best == count) {
        report_unknown(search);
        return false;
    }
    *id = search->known[best].contract;
    return is_unrivalled(search, count, on_any_node, *id);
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
    return ridl_contract_load(node, id, provider, &channel->contract) == RIDL_OK;
}

static bool is_wanted(const struct search *search, const struct channel *channel,
                      const struct wanted_channel *wanted)
{
    static const char *const tools[] = {"echo", "pub", "call", "send"};
    const ridl_contract *contract = channel->contract;
    if (!(wanted->kinds & KIND_BIT(contract->kind))) {
        say("%s is %s %s; try 'ridl %s'", contract->id, contract->kind < RIDL_QUERY ? "an" : "a",
            kind_name(contract->kind), tools[contract->kind]);
        return false;
    }
    if (channel->providers <= 1 || !wanted->deadline ||
        (wanted->to_provide && contract->kind == RIDL_OUTPUT_STREAM))
        return true;
    say("%s has %zu providers; name one:", contract->id, channel->providers);
    for (size_t i = 0; i < search->live_count; i++)
        if (provides(search, i, contract->id))
            print_safely(stderr, "  %s:%s\n", search->known[i].node, search->suffix);
    return false;
}

static bool list_live(ridl_node *node, struct search *search)
{
    free(search->known);
    search->known = NULL;
    bool listed = ridl_list_providers(node, NULL, &search->known, &search->live_count) == RIDL_OK;
    search->count = search->live_count;
    if (!listed)
        complain_of_ridl();
    return listed;
}

int64_t deadline_in(int64_t timeout)
{
    return timeout == RIDL_FOREVER ? timeout : ridl_monotonic_ns() + timeout;
}

int64_t next_wait(int64_t deadline)
{
    int64_t left = should_stop() ? 0 : deadline - ridl_monotonic_ns();
    return MAX(0, MIN(left, STOP_INTERVAL));
}

/* Once, and only to someone who is watching. */
static void tell_of_waiting(int64_t *when, const char *what, const char *whom)
{
    if (ridl_monotonic_ns() < *when)
        return;
    if (isatty(STDERR_FILENO))
        say("waiting for %s%s", what, whom);
    *when = RIDL_FOREVER;
}

bool await_peers(void *endpoint, size_t count, int64_t deadline, const char *whom)
{
    int64_t notice = deadline_in(NOTICE_AFTER);
    ridl_status status;
    while ((status = ridl_wait_for_peers(endpoint, count, next_wait(deadline))) == RIDL_TIMEOUT &&
           next_wait(deadline))
        tell_of_waiting(&notice, "", whom);
    if (status != RIDL_OK && !should_stop())
        say("gave up waiting for %s: %s", whom, ridl_last_error());
    return status == RIDL_OK;
}

static bool await_provider(ridl_node *node, const struct wanted_channel *wanted)
{
    ridl_watcher *watcher = NULL;
    int64_t notice = deadline_in(NOTICE_AFTER);
    ridl_status status = ridl_watch_providers(node, NULL, &watcher);
    bool came = false;
    while (!came &&
           (status == RIDL_OK || (status == RIDL_TIMEOUT && next_wait(wanted->deadline)))) {
        ridl_provider news;
        tell_of_waiting(&notice, "a provider of ", wanted->address);
        status = ridl_next_provider(watcher, next_wait(wanted->deadline), &news);
        came = status == RIDL_OK && news.present &&
               address_matches(wanted->address, news.node, news.contract);
    }
    ridl_close(watcher);
    return came;
}

static bool is_unknown(struct search *search)
{
    if (any_fits(search, search->live_count, true))
        return false;
    add_files(search);
    return !any_fits(search, search->count, true);
}

static bool identify(ridl_node *node, const struct wanted_channel *wanted, struct search *search,
                     struct channel *channel)
{
    for (int tries = 1; list_live(node, search);) {
        if (wanted->is_patient && is_unknown(search) && await_provider(node, wanted))
            continue;
        const char *id;
        *channel = (struct channel){0};
        if (should_stop() || !find_id(search, &id))
            return false;
        if (load(node, search, id, channel))
            return true;
        /* A provider may have left since it was listed. */
        if (channel->providers == 0 || tries++ == MOST_TRIES)
            return !complain_of_ridl();
    }
    return false;
}

static bool find(ridl_node *node, const struct wanted_channel *wanted, struct channel *channel)
{
    const char *address = wanted->address;
    *channel = (struct channel){0};
    struct search search = {.address = address, .suffix = suffix_of(address)};
    size_t node_length = strchr(address, ':') ? strcspn(address, ":") : 0;
    if (*address == ':' || node_length >= sizeof search.node) {
        say("'%s' is neither CONTRACT nor NODE:CONTRACT", address);
        return false;
    }
    memcpy(search.node, address, node_length);
    bool found = identify(node, wanted, &search, channel) && is_wanted(&search, channel, wanted);
    if (!found) {
        ridl_contract_free(channel->contract);
        channel->contract = NULL;
    }
    free(search.known);
    return found;
}

bool find_channel(ridl_node *node, const char *address, unsigned kinds, struct channel *channel)
{
    return find(node, &(struct wanted_channel){.address = address, .kinds = kinds}, channel);
}

void explain_no_link(ridl_node *node, const char *address, const struct channel *channel)
{
    ridl_provider *live = NULL;
    size_t count = 0;
    ridl_list_providers(node, channel->contract->id, &live, &count);
    bool is_there = false;
    for (size_t i = 0; i < count; i++)
        is_there |= address_matches(address, live[i].node, live[i].contract);
    if (is_there)
        say("its provider is there, but makes no link; 'ridl doctor' tells whether it is paused");
    for (size_t i = 0; i < count && !is_there; i++)
        if (strcmp(live[i].contract, channel->contract->id) == 0)
            print_safely(stderr, "  did you mean %s:%s?\n", live[i].node, suffix_of(address));
    free(live);
}

bool await_channel(ridl_node *node, const struct wanted_channel *wanted, struct channel *channel)
{
    while (find(node, wanted, channel)) {
        if (channel->providers > 0 || channel->contract->kind == RIDL_OUTPUT_STREAM)
            return true;
        bool came = await_provider(node, wanted);
        if (!came && !should_stop()) {
            say("nobody provides %s%s%s", channel->node, *channel->node ? ":" : "",
                channel->contract->id);
            explain_no_link(node, wanted->address, channel);
        }
        ridl_contract_free(channel->contract);
        channel->contract = NULL;
        if (!came)
            break;
    }
    return false;
}
