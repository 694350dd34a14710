#include "runtime/node/sources.h"

#include "transport/os/clock.h"
#include "transport/os/doorbell.h"

#include <stdlib.h>
#include <utlist.h>

#define REFUSAL_PAUSE RIDL_MS(100)

static void stop_readers(struct sources *sources, struct source *source)
{
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        struct lane_reader *reader = source->readers[role];
        if (reader)
            sources->missed += reader->ops->stop(reader);
        source->readers[role] = NULL;
    }
}

static bool is_waiting(const struct link *link)
{
    return !link->adopted && !link->abandoned && link_is_ready(link);
}

static bool has_successor(const struct link *link)
{
    while ((link = link->next) && !is_waiting(link))
        continue;
    return link;
}

static void update(struct sources *sources, struct source *source)
{
    const struct link *link = source->link;
    source->gone = link->gone || link->left || link->abandoned;
    if (link->abandoned || (link->gone && sources->wants_newest && has_successor(link))) {
        stop_readers(sources, source);
        return;
    }
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        if (source->readers[role] != link->lanes[role].reader)
            doorbell_ring(sources->endpoint->waiter.doorbell); /* a sleep has not armed this one */
        source->readers[role] = link->lanes[role].reader;
    }
}

static ridl_status adopt(struct sources *sources)
{
    for (struct link *link = sources->endpoint->links; link && sources->count < sources->most;
         link = link->next) {
        if (!is_waiting(link))
            continue;
        struct source *source = calloc(1, sources->size);
        if (!source)
            return fail_errno("cannot read a link");
        source->link = link;
        link->adopted = true;
        CDL_APPEND(sources->active, source);
        sources->count++;
    }
    return RIDL_OK;
}

ridl_status sources_look(struct sources *sources)
{
    struct endpoint *endpoint = sources->endpoint;
    control_lock();
    endpoint->changed = false;
    ridl_status status = adopt(sources);
    struct source *source;
    CDL_FOREACH (sources->active, source)
        update(sources, source);
    if (status == RIDL_OK && !sources->active && !endpoint->provides)
        status = refusal_report(&endpoint->refusal);
    sources->must_look = status != RIDL_OK;
    sources->was_refused &= sources->must_look;
    sources->missed += endpoint->missed;
    endpoint->missed = 0;
    control_unlock();
    return status;
}

void source_fail(const struct source *source, ridl_status status)
{
    control_lock();
    if (!source->link->abandoned)
        link_fail(source->link, status);
    control_unlock();
}

void sources_pace_refusal(struct sources *sources, int64_t timeout)
{
    if (sources->was_refused && timeout > 0) {
        int doorbell = sources->endpoint->waiter.doorbell;
        doorbell_clear(doorbell);
        if (!sources->endpoint->changed)
            fd_wait(doorbell, deadline_after(timeout < REFUSAL_PAUSE ? timeout : REFUSAL_PAUSE));
    }
    sources->was_refused = true;
}

void sources_arm(const struct sources *sources)
{
    const struct source *source;
    CDL_FOREACH (sources->active, source)
        for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
            if (source->readers[role])
                source->readers[role]->ops->arm(source->readers[role]);
}

void sources_finish(struct sources *sources, struct source *source)
{
    stop_readers(sources, source);
    CDL_DELETE(sources->active, source);
    DL_APPEND(sources->finished, source);
    source->is_finished = true;
    sources->count--;
    sources->must_look = true; /* another may be waiting its turn */
}

void sources_let_go(struct sources *sources, struct source *source)
{
    DL_DELETE(sources->finished, source);
    control_lock();
    link_let_go(source->link);
    control_unlock();
}

void sources_drop(struct sources *sources, struct source *source)
{
    DL_DELETE(sources->finished, source);
    control_lock();
    link_close(source->link);
    control_unlock();
}

void sources_close(struct sources *sources, void (*free_source)(void *source))
{
    if (sources->active)
        sources->active->prev->next = NULL;
    struct source *lists[] = {sources->active, sources->finished}, *source, *next;
    for (size_t i = 0; i < 2; i++)
        DL_FOREACH_SAFE (lists[i], source, next)
            free_source(source);
}
