#include "tools/bridge/binding.h"

#include "tools/bridge/clocks.h"
#include "tools/bridge/graph.h"
#include "tools/bridge/network.h"
#include "tools/ridl/address.h"

#include <stdlib.h>

#define OFFERS "ridl/offers"
#define OFFER_TYPE "ridl::Offer1"
#define FROM_ROS_MARK "bridged_from_ros"
#define IMPORT_MARK "bridged_from_host"

/* ROS 2's ends outlast their provider, for clients that have yet to ask for a result. */
#define ROS_GRACE RIDL_MS(2000)

enum {
    LARGEST_OFFER = 60000 /* user data has a 16-bit length */
};

struct search {
    struct route *route;
    struct binding found;
    size_t count;
    struct parcel *rest; /* of the first offer */
};

static bool is_wanted(const struct route *route, const char *node, const char *id)
{
    const struct binding *pinned = &route->binding;
    return *pinned->id ? strcmp(pinned->node, node) == 0 && strcmp(pinned->id, id) == 0
                       : address_matches(route->plan->address, node, id);
}

static void note(struct search *search, const char *node, const char *id, uint32_t history)
{
    search->found.history = history;
    snprintf(search->found.node, sizeof search->found.node, "%s", node);
    snprintf(search->found.id, sizeof search->found.id, "%s", id);
}

static bool has_news(struct route *route)
{
    bool has_any = route->must_look;
    if (!route->watcher && ridl_watch_providers(route->tool_node, NULL, &route->watcher) != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    for (ridl_provider news; ridl_next_provider(route->watcher, 0, &news) == RIDL_OK;)
        has_any |= is_wanted(route, news.node, news.contract);
    route->must_look = false;
    return has_any;
}

static bool search_here(struct search *search)
{
    struct route *route = search->route;
    ridl_provider *providers;
    size_t count;
    if (ridl_list_providers(route->tool_node, NULL, &providers, &count) != RIDL_OK) {
        route->must_look = true;
        return route_say(route, "%s", ridl_last_error());
    }
    for (const ridl_provider *each = providers; each < providers + count; each++)
        if (is_wanted(route, each->node, each->contract) && search->count++ == 0)
            note(search, each->node, each->contract, each->history);
    free(providers);
    return true;
}

bool make_offer(struct route *route)
{
    const struct binding *binding = &route->binding;
    struct parcel *offer = parcel_new();
    put_number(offer, 8, binding->bridge);
    put_number(offer, 8, binding->offer);
    put_number(offer, 4, binding->history);
    put_cdr_string(offer, binding->node);
    put_cdr_string(offer, binding->id);
    char *text = need_memory(ridl_contract_text(binding->contract));
    put_cdr_string(offer, text);
    free(text);
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        const ridl_type *type = binding->contract->types[role];
        text = need_memory(type ? ridl_type_definition(type) : strdup(""));
        put_cdr_string(offer, type ? type->name : "");
        put_cdr_string(offer, text);
        free(text);
    }
    struct port_plan plan = {.topic = OFFERS,
                             .type = OFFER_TYPE,
                             .is_writer = true,
                             .depth = 1,
                             .user_data = offer->bytes,
                             .user_data_size = offer->size};
    bool is_made = offer->size <= LARGEST_OFFER
                       ? route_open_port(route, &plan) != NULL
                       : route_say(route, "its definitions take %zu bytes, and %d can cross",
                                   offer->size, LARGEST_OFFER);
    parcel_free(offer);
    return is_made;
}

static void consider_offer(const struct remote *remote, void *user)
{
    struct search *search = user;
    const struct binding *bound = &search->route->binding;
    struct parcel offer = {.bytes = (unsigned char *)remote->user_data,
                           .size = remote->user_data_size,
                           .at = CDR_HEADER};
    uint64_t bridge = get_number(&offer, 8), number = get_number(&offer, 8);
    uint32_t history = (uint32_t)get_number(&offer, 4);
    const char *node = get_cdr_string(&offer), *id = get_cdr_string(&offer);
    if (offer.is_bad || strcmp(remote->type, OFFER_TYPE) != 0 ||
        !is_wanted(search->route, node, id) || !is_in_touch(bridge) ||
        (bound->contract && bound->offer != number) || search->count++ > 0 || bound->contract)
        return;
    note(search, node, id, history);
    search->found.bridge = bridge;
    search->found.offer = number;
    search->rest = parcel_new();
    put_bytes(search->rest, offer.bytes + CDR_HEADER, offer.size - CDR_HEADER);
    search->rest->at = offer.at;
}

static ridl_status parse_offer(struct search *search)
{
    const char *text = get_cdr_string(search->rest);
    ridl_definition definitions[RIDL_ROLE_COUNT];
    for (ridl_definition *each = definitions; each < definitions + RIDL_ROLE_COUNT; each++) {
        const char *name = get_cdr_string(search->rest), *definition = get_cdr_string(search->rest);
        *each = (ridl_definition){*name ? name : NULL, definition, strlen(definition)};
    }
    return ridl_contract_parse(search->found.id, text, definitions, RIDL_ROLE_COUNT,
                               &search->found.contract);
}

/* The broker passes on a contract's text, which has "namespace ID\n\nKIND NAME" and then its
 * annotations. */
static void mark_contract(struct route *route, const char *mark)
{
    char *text = need_memory(ridl_contract_text(route->binding.contract));
    const char *name = strchr(strstr(text, "\n\n"), ' ') + 1, *rest = name + strcspn(name, " \n");
    if (asprintf(&route->text, "%.*s @%s%s", (int)(rest - text), text, mark, rest) < 0)
        need_memory(NULL);
    free(text);
    route->marked_pieces[0] = route->text;
    route->marked = *route->binding.contract;
    route->marked.text = route->marked_pieces;
}

static bool may_cross(struct route *route, const struct binding *found)
{
    if (found->contract->kind != RIDL_OUTPUT_STREAM && !strchr(route->plan->address, ':'))
        return route_say(route, "only an output stream crosses with no node named; write %s:%s",
                         found->node, route->plan->address);
    if (route->plan->way == TO_ROS && ridl_find_annotation(found->contract, FROM_ROS_MARK))
        return route_say(route, "it came from ROS 2, so sending it there could make a loop");
    if (route->plan->way == EXPORT && ridl_find_annotation(found->contract, IMPORT_MARK))
        return route_say(route, "it was imported, so exporting it could make a loop");
    return true;
}

static bool adopt(struct search *search)
{
    struct route *route = search->route;
    struct binding *found = &search->found;
    if (search->count != 1)
        return route_say(route, search->count ? "waiting, since several providers match"
                                              : "waiting for a provider");
    ridl_status status = search->rest ? parse_offer(search)
                                      : ridl_contract_load(route->tool_node, found->id, found->node,
                                                           &found->contract);
    if (status != RIDL_OK)
        return route_say(route, "%s", ridl_last_error());
    if (!may_cross(route, found)) {
        ridl_contract_free(found->contract);
        return false;
    }
    route->binding = *found;
    if (search->rest)
        mark_contract(route, IMPORT_MARK);
    return true;
}

bool try_to_bind(struct route *route)
{
    const struct route_plan *plan = route->plan;
    struct search search = {.route = route};
    if (plan->way == FROM_ROS) {
        const ridl_annotation *history = ridl_find_annotation(plan->contract, "history");
        note(&search, plan->node, plan->contract->id,
             history && history->value ? (uint32_t)strtoul(history->value, NULL, 10) : 0);
        route->binding = search.found;
        route->binding.contract = plan->contract;
        mark_contract(route, FROM_ROS_MARK);
        return true;
    }
    if (plan->way == IMPORT) {
        graph_visit(OFFERS, consider_offer, &search);
    } else {
        if (!has_news(route) || !search_here(&search))
            return false;
        search.found.bridge = own_bridge();
        search.found.offer = new_identity();
    }
    bool is_bound = adopt(&search);
    if (search.rest)
        parcel_free(search.rest);
    return is_bound;
}

static bool is_same_contract(const ridl_contract *a, const ridl_contract *b)
{
    char *texts[] = {need_memory(ridl_contract_text(a)), need_memory(ridl_contract_text(b))};
    bool is_same = strcmp(texts[0], texts[1]) == 0;
    for (ridl_role role = 0; is_same && role < RIDL_ROLE_COUNT; role++)
        is_same = !a->types[role] || strcmp(a->types[role]->hash, b->types[role]->hash) == 0;
    free(texts[0]);
    free(texts[1]);
    return is_same;
}

static bool is_provider_unchanged(struct route *route, const struct binding *found)
{
    const ridl_contract *contract;
    if (ridl_contract_load(route->tool_node, found->id, found->node, &contract) != RIDL_OK)
        return false;
    bool is_same = found->history == route->binding.history &&
                   is_same_contract(contract, route->binding.contract);
    ridl_contract_free(contract);
    return is_same;
}

bool is_still_bound(struct route *route)
{
    struct search search = {.route = route};
    if (route->plan->way == FROM_ROS)
        return true;
    if (route->plan->way == IMPORT) {
        graph_visit(OFFERS, consider_offer, &search);
        return search.count > 0;
    }
    if (has_news(route) && search_here(&search)) {
        if (search.count && !is_provider_unchanged(route, &search.found))
            return false;
        route->missing_since = search.count ? 0 : ridl_monotonic_ns();
    }
    /* A link outlives the broker, whose successor may not know of the provider yet. */
    return !route->missing_since || (route->endpoint && ridl_peer_count(route->endpoint)) ||
           (is_ros(route) && ridl_monotonic_ns() - route->missing_since < ROS_GRACE);
}

void unbind(struct route *route)
{
    free(route->text);
    if (route->plan->way != FROM_ROS)
        ridl_contract_free(route->binding.contract);
    route->text = NULL;
    route->binding.contract = NULL;
    route->missing_since = 0;
    route->must_look = true;
}
