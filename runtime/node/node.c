#include "runtime/node/node.h"

#include "runtime/node/endpoint.h"
#include "transport/os/clock.h"
#include "transport/os/doorbell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void refusal_set(struct refusal *refusal, ridl_status status, const char *reason)
{
    refusal->status = status;
    snprintf(refusal->reason, sizeof refusal->reason, "%s", reason);
}

ridl_status refusal_report(const struct refusal *refusal)
{
    return refusal->status == RIDL_OK ? RIDL_OK : fail(refusal->status, "%s", refusal->reason);
}

ridl_status fail_inherited(void)
{
    return fail(RIDL_INVALID, "a node and its endpoints do not pass to a forked child; it can open "
                              "a node of its own");
}

ridl_status node_check(const ridl_node *node)
{
    if (!node)
        return fail(RIDL_INVALID, "the node is NULL");
    return node->generation == fork_generation ? RIDL_OK : fail_inherited();
}

/* Reads one name of "old=new,...", and the separator that must follow it. */
static bool read_remap_name(const char **rest, char separator, char name[NODE_NAME_SIZE])
{
    const char *start = *rest + strspn(*rest, " ");
    size_t length = strcspn(start, " =,");
    const char *end = start + length + strspn(start + length, " ");
    *rest = *end ? end + 1 : end;
    snprintf(name, NODE_NAME_SIZE, "%.*s", (int)length, start);
    return (*end == separator || (!*end && separator == ',')) && length < NODE_NAME_SIZE &&
           check_name("name", name, NODE_NAME_SIZE) == RIDL_OK;
}

ridl_status node_rename(const char *remap, const char *name, char renamed[NODE_NAME_SIZE])
{
    ridl_status status = check_name("node name", name, NODE_NAME_SIZE);
    if (status != RIDL_OK)
        return status;
    snprintf(renamed, NODE_NAME_SIZE, "%s", name);
    for (const char *rest = remap; rest && *rest;) {
        char old[NODE_NAME_SIZE], new[NODE_NAME_SIZE];
        if (!read_remap_name(&rest, '=', old) || !read_remap_name(&rest, ',', new))
            return fail(RIDL_INVALID,
                        "RIDL_REMAP must be node names as in old=new,old=new, not '%s'", remap);
        if (strcmp(old, name) == 0)
            memcpy(renamed, new, sizeof new);
    }
    return RIDL_OK;
}

static ridl_status read_settings(ridl_node *node, const char *name,
                                 const ridl_node_options *options)
{
    const char *autostart = setting("RIDL_AUTOSTART");
    if (autostart && strcmp(autostart, "0") != 0 && strcmp(autostart, "1") != 0)
        return fail(RIDL_INVALID, "RIDL_AUTOSTART must be 0 or 1, not '%s'", autostart);
    node->autostart = !autostart || *autostart == '1';

    const char *remap = setting("RIDL_REMAP");
    if (remap && !(node->remap = strdup(remap)))
        return fail_errno("cannot open a node");
    ridl_status status = node_rename(remap, name, node->name);
    node->wait = options ? options->wait : RIDL_WAIT_DEFAULT;
    if (status == RIDL_OK)
        status = wait_resolve(&node->wait);
    if (status != RIDL_OK)
        return status;
    return domain_resolve(&node->domain, options ? options->domain : NULL,
                          options ? options->directory : NULL);
}

static void node_free(ridl_node *node)
{
    fd_close(&node->doorbell);
    free(node->remap);
    free(node);
}

ridl_status ridl_node_open(const char *name, const ridl_node_options *options, ridl_node **result)
{
    if (!result)
        return fail_no_place("node");
    *result = NULL;
    ridl_node *node = calloc(1, sizeof *node);
    if (!node)
        return fail_errno("cannot open a node");
    node->generation = fork_generation;
    ridl_status status = doorbell_open(&node->doorbell);
    if (status == RIDL_OK)
        status = read_settings(node, name, options);
    if (status == RIDL_OK)
        status = control_join();
    if (status != RIDL_OK) {
        node_free(node);
        return status;
    }

    control_lock();
    status = session_open(node);
    control_unlock();
    if (status == RIDL_OK)
        *result = node;
    else
        ridl_node_close(node);
    return status;
}

void ridl_node_close(ridl_node *node)
{
    if (!node || node->generation != fork_generation || loop_close(node))
        return;
    while (node->endpoints)
        ridl_close(node->endpoints);
    control_lock();
    session_close(node);
    control_unlock();
    control_leave();
    /* The stop that ended this node's spin may not have returned yet. */
    struct timespec pause = to_timespec(RIDL_US(50));
    while (node->stoppers)
        nanosleep(&pause, NULL);
    node_free(node);
}

const char *ridl_node_name(const ridl_node *node)
{
    return node ? node->name : "";
}

int64_t ridl_monotonic_ns(void)
{
    return clock_now();
}
