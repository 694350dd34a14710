/* ridl-bridge, which `ridl bridge ros2` becomes. */
#include "tools/ridl/address.h"
#include "tools/ridl/bridge/plan.h"
#include "tools/ridl/subcommand.h"
#include "tools/text/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* A contract of the user's naming, for a message or a service of ROS 2. */
static bool make_contract(struct route_plan *route, const char *id)
{
    bool is_service = strstr(route->type, "/srv/");
    const char *parts[RIDL_ROLE_COUNT] = {NULL, "", NULL};
    if (is_service)
        memcpy(parts, (const char *[]){"_Request", NULL, "_Response"}, sizeof parts);
    const ridl_type *types[RIDL_ROLE_COUNT] = {0};
    ridl_status status = RIDL_OK;
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT && status == RIDL_OK; role++) {
        char name[512];
        snprintf(name, sizeof name, "%s%s", route->type, parts[role] ? parts[role] : "");
        if (parts[role])
            status = ridl_type_load(name, &types[role]);
    }
    if (status == RIDL_OK)
        status = ridl_contract_make(id, is_service ? RIDL_QUERY : RIDL_OUTPUT_STREAM, types,
                                    &route->contract);
    if (status != RIDL_OK)
        complain_of_ridl();
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++)
        ridl_type_free(types[role]);
    return status == RIDL_OK;
}

static bool is_in_files(const char *suffix)
{
    char *ids = need_memory(ridl_list_contracts()), *rest = ids;
    bool is_there = false;
    for (const char *id; !is_there && (id = strsep(&rest, "\n"));)
        is_there = address_matches(suffix, "", id);
    free(ids);
    return is_there;
}

static bool find_contract(ridl_node *node, struct route_plan *route)
{
    const char *colon = strchr(route->address, ':');
    snprintf(route->node, sizeof route->node, "%.*s", (int)(colon - route->address),
             route->address);
    if (route->type && !strstr(route->type, "/action/") && !is_in_files(colon + 1))
        return make_contract(route, colon + 1);
    struct channel channel = {0};
    bool is_found = find_channel(node, route->address, ALL_KINDS, &channel);
    route->contract = channel.contract;
    return is_found;
}

static void print_tallies(const struct route_plan *route, bool is_json)
{
    struct text text = {0};
    if (is_json) {
        text_printf(&text, "{\"way\":\"%s\",\"channel\":", way_names[route->way]);
        text_add_json_string(&text, route->address);
    } else {
        text_printf(&text, "%s %s:", way_names[route->way], route->address);
    }
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        if (is_json)
            text_printf(&text, ",\"%s\":%" PRIu64, tally_words[tally], route->tallies[tally]);
        else if (tally == CARRIED || route->tallies[tally])
            text_printf(&text, "%s %" PRIu64 " %s", tally ? "," : "", route->tallies[tally],
                        tally_words[tally]);
    print_safely(stdout, "%.*s%s\n", (int)text.length, (char *)need_memory(text.data),
                 is_json ? "}" : "");
    free(text.data);
}

/* Cyclone may have brought iceoryx with it, and then ridl leaves the log level to the program. */
static void silence_iceoryx(void)
{
    void (*set_level)(int);
    *(void **)&set_level = dlsym(RTLD_DEFAULT, "iox_set_loglevel");
    if (set_level)
        set_level(0); /* Iceoryx_LogLevel_Off */
}

static int run(int argc, char **argv)
{
    struct bridge_plan *plan = plan_parse(argc, argv);
    silence_iceoryx();
    catch_stop_signals();
    ridl_node *node = open_tool_node();
    bool is_good = node != NULL;
    for (size_t i = 0; is_good && i < plan->route_count; i++)
        is_good = plan->routes[i].way != FROM_ROS || find_contract(node, &plan->routes[i]);
    is_good = is_good && run_bridge(node, plan);
    ridl_node_close(node);
    for (size_t i = 0; i < plan->route_count; i++) {
        if (is_good)
            print_tallies(&plan->routes[i], plan->is_json);
        ridl_contract_free(plan->routes[i].contract);
    }
    return is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static char name[] = "ridl bridge ros2";
    argv[0] = program_invocation_name = program_invocation_short_name = name;
    console_open();
    return console_close(run(argc, argv));
}
