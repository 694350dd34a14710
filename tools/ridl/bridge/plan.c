#include "tools/ridl/bridge/plan.h"

#include "tools/ridl/console.h"
#include "tools/text/document.h"

#include <errno.h>
#include <net/if.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

enum {
    LARGEST_FILE = 128 * 1024,
    HIGHEST_DOMAIN = 232 /* above it, DDS runs out of UDP ports */
};

const char *const way_names[WAY_COUNT] = {"to-ros", "from-ros", "export", "import"};

static int64_t default_max_age = RIDL_MS(500), default_timeout = RIDL_MS(30000);
static bool has_domain;

/* The plan's strings last as long as the program. */
static char *keep(const char *text)
{
    static struct kept {
        struct kept *next;
        char text[];
    } * all;
    struct kept *kept = need_memory(malloc(sizeof *kept + strlen(text) + 1));
    kept->next = all;
    all = kept;
    return memcpy(kept->text, text, strlen(text) + 1);
}

static int64_t parse_limit(const char *what, const char *value)
{
    if (strcmp(value, "none") == 0)
        return RIDL_FOREVER;
    int64_t limit = parse_duration(what, value);
    if (limit == 0)
        usage_error("%s must be above 0, or 'none'", what);
    return limit;
}

static bool is_ros_word(const char *word, size_t length)
{
    return length > 0 && strspn(word, WORD_CHARACTERS) >= length && !strchr(DIGITS, *word);
}

static const char *parse_ros_name(const char *place, const char *text)
{
    char name[LONGEST_ROS_NAME + 1];
    bool is_good = snprintf(name, sizeof name, "/%s", text + (*text == '/')) <= LONGEST_ROS_NAME;
    for (const char *at = name; is_good && *at; at += 1 + strcspn(at + 1, "/"))
        is_good = is_ros_word(at + 1, strcspn(at + 1, "/"));
    if (!is_good)
        usage_error("%s'%s' is no ROS 2 name: that is words of letters, digits and _ between "
                    "slashes, up to %d characters",
                    place, text, LONGEST_ROS_NAME);
    return keep(name);
}

static void set_route_key(struct route_plan *route, const char *place, const char *key,
                          const char *value)
{
    char what[1024];
    snprintf(what, sizeof what, "%s%s", place, key);
    bool is_ros = route->way == TO_ROS || route->way == FROM_ROS;
    if (strcmp(key, "channel") == 0)
        route->address = keep(value);
    else if (strcmp(key, "max-age") == 0)
        route->max_age = parse_limit(what, value);
    else if (is_ros && strcmp(key, "timeout") == 0)
        route->timeout = parse_limit(what, value);
    else if (is_ros && strcmp(key, "name") == 0)
        route->name = parse_ros_name(place, value);
    else if (is_ros && strcmp(key, "type") == 0)
        route->type = keep(value);
    else
        usage_error("%s%s has no setting '%s'; it has %s", place, way_names[route->way], key,
                    is_ros ? "channel, name, type, max-age and timeout" : "channel and max-age");
}

/* WAY_COUNT if `key` is no way. */
static enum way find_way(const char *key)
{
    enum way way = 0;
    while (way < WAY_COUNT && strcmp(key, way_names[way]) != 0)
        way++;
    return way;
}

/* NULL if `key` is no way. */
static struct route_plan *add_route(struct bridge_plan *plan, const char *place, const char *key)
{
    enum way way = find_way(key);
    if (way == WAY_COUNT)
        return NULL;
    if (plan->route_count == MOST_ROUTES)
        usage_error("%sa bridge carries %d channels at most", place, MOST_ROUTES);
    plan->routes[plan->route_count].way = way;
    return &plan->routes[plan->route_count++];
}

/* CHANNEL[=NAME][,KEY=VALUE]... */
static void parse_route(struct route_plan *route, const char *place, const char *text)
{
    char *rest = keep(text), *name = strsep(&rest, ",");
    route->address = strsep(&name, "=");
    if (name)
        set_route_key(route, place, "name", name);
    for (char *value; (value = strsep(&rest, ","));) {
        const char *key = strsep(&value, "=");
        set_route_key(route, place, key, value ? value : "");
    }
}

/* These go into Cyclone's XML. */
static void add_address(const char **list, size_t *count, const char *what, const char *value)
{
    if (!*value || value[strspn(value, WORD_CHARACTERS ".:-[]")])
        usage_error("%s: '%s' is no name or address", what, value);
    if (*count == MOST_ADDRESSES)
        usage_error("%s may be given %d times at most", what, MOST_ADDRESSES);
    list[(*count)++] = keep(value);
}

void plan_set(struct bridge_plan *plan, const char *place, const char *key, const char *value)
{
    char what[1024];
    snprintf(what, sizeof what, "%s%s", *place ? place : "--", key);
    struct route_plan *route = add_route(plan, place, key);
    if (route) {
        parse_route(route, place, value);
    } else if (strcmp(key, "interface") == 0) {
        add_address(plan->interfaces, &plan->interface_count, what, value);
        if (!if_nametoindex(value))
            usage_error("%s: this host has no interface '%s'", what, value);
    } else if (strcmp(key, "peer") == 0) {
        add_address(plan->peers, &plan->peer_count, what, value);
    } else if (strcmp(key, "domain") == 0) {
        plan->domain = (uint32_t)parse_count(what, value, 0, HIGHEST_DOMAIN);
        has_domain = true;
    } else if (strcmp(key, "ros-node") == 0) {
        if (!is_ros_word(value, strlen(value)) || strlen(value) > LONGEST_ROS_NAME)
            usage_error("%s: '%s' is not one word of letters, digits and _", what, value);
        plan->ros_node = keep(value);
    } else if (strcmp(key, "max-age") == 0) {
        default_max_age = parse_limit(what, value);
    } else if (strcmp(key, "timeout") == 0) {
        default_timeout = parse_limit(what, value);
    } else if (strcmp(key, "link-timeout") == 0) {
        plan->link_timeout = parse_duration(what, value);
        if (plan->link_timeout < RIDL_MS(300) || plan->link_timeout > RIDL_MS(3600000))
            usage_error("%s must be from 300ms to 1h", what);
    } else {
        usage_error("%sthere is no setting '%s'", place, key);
    }
}

/* Static, since an error may end the program while it is open. */
static struct document document;

static const char *scalar(const char *place, const char *key, const struct node *node)
{
    node = node_resolved(&document, node);
    const char *word = node_word(&document, node);
    if (node->kind > NODE_QUOTED || strlen(word) != node->count)
        usage_error("%s%s takes plain text", place, key);
    return word;
}

/* As is left when all of a list has been commented out. */
static bool is_blank(const struct node *node)
{
    return node->kind == NODE_PLAIN && node->count == 0;
}

static void read_item(struct bridge_plan *plan, const char *path, const char *key,
                      const struct node *item)
{
    char place[512];
    snprintf(place, sizeof place, "%s:%u: ", path, item->line);
    item = node_resolved(&document, item);
    struct route_plan *route = item->kind == NODE_MAPPING ? add_route(plan, place, key) : NULL;
    if (!route) {
        plan_set(plan, place, key, scalar(place, key, item));
        return;
    }
    for (const struct node *at = item + 1; at < item + item->span; at += at->span) {
        const char *setting = scalar(place, "a key", at);
        at += at->span;
        set_route_key(route, place, setting, scalar(place, setting, at));
    }
}

static void read_settings(struct bridge_plan *plan, const char *path, const struct node *root)
{
    if (root->kind != NODE_MAPPING && !is_blank(root))
        usage_error("%s is not a YAML mapping of settings", path);
    for (const struct node *at = root + 1; at < root + root->span; at += at->span) {
        const char *key = scalar(path, ": a key", at);
        at += at->span;
        const struct node *value = node_resolved(&document, at);
        if (value->kind == NODE_LIST)
            for (const struct node *item = value + 1; item < value + value->span;
                 item += item->span)
                read_item(plan, path, key, item);
        else if (!is_blank(value) || find_way(key) == WAY_COUNT)
            read_item(plan, path, key, at);
    }
}

void plan_read_file(struct bridge_plan *plan, const char *path)
{
    static char text[LARGEST_FILE + 1];
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, sizeof text, file) : 0;
    if (!file || ferror(file))
        usage_error("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (length > LARGEST_FILE)
        usage_error("%s is larger than %d bytes", path, LARGEST_FILE);
    if (memchr(text, 0, length))
        usage_error("%s is not UTF-8 text", path);
    if (!document_parse(&document, text, length, 1))
        usage_error("%s: %s", path, document.error);
    if (document.nodes.length)
        read_settings(plan, path, document_root(&document));
    document_free(&document);
    document = (struct document){0};
}

static void finish_route(struct route_plan *route)
{
    const char *way = way_names[route->way];
    const char *colon = route->address ? strchr(route->address, ':') : NULL;
    if (!route->address || !*route->address || colon == route->address || (colon && !colon[1]))
        usage_error("%s needs a channel, as CONTRACT or NODE:CONTRACT", way);
    if (route->way == FROM_ROS && !colon)
        usage_error("%s %s: name the node that is to provide it, as in ros:%s", way, route->address,
                    route->address);
    if (colon && colon - route->address >= RIDL_NODE_NAME_SIZE)
        usage_error("%s %s: a node's name has %d characters at most", way, route->address,
                    RIDL_NODE_NAME_SIZE - 1);
    route->is_named = route->name != NULL;
    if (!route->name && (route->way == TO_ROS || route->way == FROM_ROS))
        route->name = parse_ros_name("", colon ? colon + 1 : route->address);
    route->max_age = route->max_age ? route->max_age : default_max_age;
    route->timeout = route->timeout ? route->timeout : default_timeout;
}

static void check_pair(const struct route_plan *first, const struct route_plan *second)
{
    const char *way = way_names[first->way];
    bool share_name = first->name && strcmp(first->name, second->name) == 0;
    if (strcmp(first->address, second->address) == 0 && (first->way != TO_ROS || share_name))
        usage_error("%s %s is given twice", way, first->address);
    /* Or one goal would move both of two arms. */
    if (share_name && !(first->is_named && second->is_named))
        usage_error("%s %s and %s would both be %s in ROS 2; give each a name with =NAME", way,
                    first->address, second->address, first->name);
}

struct bridge_plan *plan_parse(int argc, char **argv)
{
    static struct bridge_plan only;
    struct bridge_plan *plan = &only;
    plan->ros_node = "ridl_bridge";
    plan->link_timeout = RIDL_MS(2000);
    parse_arguments(&bridge_grammar, argc, argv, plan);
    const char *domain = getenv("ROS_DOMAIN_ID");
    if (!has_domain && domain && *domain)
        plan->domain = (uint32_t)parse_count("ROS_DOMAIN_ID", domain, 0, HIGHEST_DOMAIN);
    if (plan->route_count == 0)
        usage_error("nothing crosses unless it is named: give --to-ros, --from-ros, --export, "
                    "--import or --config");
    for (struct route_plan *route = plan->routes; route < plan->routes + plan->route_count;
         route++) {
        finish_route(route);
        for (const struct route_plan *other = plan->routes; other < route; other++)
            if (other->way == route->way)
                check_pair(other, route);
    }
    return plan;
}
