#include "runtime/call/server.h"

#include "transport/os/clock.h"
#include "transport/os/doorbell.h"

#include <stdlib.h>
#include <utlist.h>

/* A call's id: a serial number, its caller's number, and its job's index. */
enum {
    INDEX_BITS = 9,
    NUMBER_BITS = 11
};
_Static_assert(JOBS_PER_CALLER <= 1 << INDEX_BITS && MAX_CALLERS < 1 << NUMBER_BITS, "ids fit");

static struct job *job_named(const ridl_server *server, ridl_call call)
{
    size_t index = call % (1 << INDEX_BITS), number = (call >> INDEX_BITS) % (1 << NUMBER_BITS);
    struct caller *caller = number <= MAX_CALLERS ? server->callers[number] : NULL;
    struct job *job = caller && index < JOBS_PER_CALLER ? &caller->jobs[index] : NULL;
    return job && job->id == call ? job : NULL;
}

struct job *job_find(const ridl_server *server, ridl_call call)
{
    struct job *job = job_named(server, call);
    if (job && job->state >= JOB_TAKEN)
        return job;
    fail(RIDL_INVALID, "the call has already ended, or is not this server's");
    return NULL;
}

void caller_free(void *source)
{
    struct caller *caller = source;
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        outlet_close(&caller->outlets[role]);
    free(caller);
}

RARE static void forget_caller(ridl_server *server, struct caller *caller)
{
    server->callers[caller->number] = NULL;
    sources_drop(&server->sources, &caller->source);
    caller_free(caller);
}

void job_free(ridl_server *server, struct job *job)
{
    struct caller *caller = job->caller;
    if (job->state >= JOB_TAKEN)
        DL_DELETE(server->taken, job);
    if (UNLIKELY(job->is_held)) {
        job->state = JOB_ENDED;
        caller->ended_count++;
        return;
    }
    job->state = JOB_FREE;
    source_release(&caller->source, RIDL_ROLE_INPUT, (uint32_t)(job - caller->jobs));
    LL_PREPEND(caller->free_jobs, job);
    if (UNLIKELY(--caller->job_count == 0 && caller->source.is_finished))
        forget_caller(server, caller);
}

ridl_status job_release(ridl_server *server, ridl_call call)
{
    struct job *job = job_named(server, call);
    if (!job || !job->is_held)
        return fail(RIDL_INVALID, "the call's request is not held by this server");
    job->is_held = false;
    server->hold_count--;
    if (job->state == JOB_ENDED) {
        job->caller->ended_count--;
        job_free(server, job);
    }
    return RIDL_OK;
}

static ridl_status open_lane(ridl_server *server, struct caller *caller, ridl_role role)
{
    struct outlet *outlet = &caller->outlets[role];
    struct outlet_shape shape = {role, MESSAGE_BULK_ALIGNMENT, sizeof(struct reply_envelope),
                                 caller->source.link->transport};
    /* One is kept back, so that a call can always be accepted or ended. */
    uint32_t loans = shape.transport->limits ? shape.transport->limits->loans - 1 : MAX_CALLS;
    ridl_status status = outlet_open(outlet, &server->endpoint, shape, call_lane_config(loans, 1));
    if (status != RIDL_OK)
        return status;
    control_lock();
    status = link_admit(caller->source.link, role, outlet->writer);
    control_unlock();
    return status == RIDL_PEER_LOST ? RIDL_OK : status; /* its answers just go nowhere */
}

void caller_fail(struct caller *caller, ridl_status status)
{
    caller->has_failed = true;
    source_fail(&caller->source, status);
}

/* Here, not in the control thread, which must not wait for memory. */
RARE static ridl_status welcome(ridl_server *server, struct caller *caller)
{
    uint32_t number = 1;
    while (number <= MAX_CALLERS && server->callers[number])
        number++;
    if (number > MAX_CALLERS)
        return fail(RIDL_LIMIT, "the provider has open calls from its limit of %d clients",
                    MAX_CALLERS);
    caller->mirror = &server->endpoint.mirror;
    /* Progress first, so that a client which has a result has the lane of all before it. */
    bool has_progress = server->endpoint.contract->types[RIDL_ROLE_OUTPUT];
    ridl_status status = has_progress ? open_lane(server, caller, RIDL_ROLE_OUTPUT) : RIDL_OK;
    if (status == RIDL_OK)
        status = open_lane(server, caller, RIDL_ROLE_RESULT);
    if (status == RIDL_OK)
        server->callers[caller->number = number] = caller;
    return status;
}

void job_show(const struct job *job, struct reflection what)
{
    what.call = job->id;
    what.peer = job->caller->source.link->peer_node;
    mirror_show(job->caller->mirror, &what);
}

RARE static void note_cancel(struct caller *caller, ridl_call call, int64_t time)
{
    for (struct job *job = caller->jobs; job < caller->jobs + caller->jobs_used; job++) {
        if (job->state >= JOB_QUEUED && job->clients_id == call) {
            job->cancel_came = true;
            job_show(job, (struct reflection){RIDL_EVENT_CANCEL, .time = time});
        }
    }
}

/* True if the sample is now a job's. */
static bool open_envelope(ridl_server *server, struct caller *caller,
                          const struct lane_sample *sample)
{
    struct request_envelope envelope = *(const struct request_envelope *)sample->sample;
    if (envelope.addressee != (uint32_t)server->endpoint.id || caller->has_failed)
        return false;
    if (envelope.kind == ENVELOPE_CANCEL) {
        note_cancel(caller, envelope.call, sample->time);
        return false;
    }
    ridl_status status = RIDL_OK;
    if (UNLIKELY(envelope.kind != ENVELOPE_REQUEST ||
                 caller->job_count - caller->ended_count == MAX_CALLS))
        status = fail(RIDL_INVALID, "the client sent what the protocol does not allow");
    else if (UNLIKELY(!caller->number))
        status = welcome(server, caller);
    if (UNLIKELY(status != RIDL_OK)) {
        caller_fail(caller, status);
        return false;
    }

    struct job *job = caller->free_jobs;
    caller->free_jobs = job->next;
    bool has_request = server->endpoint.contract->types[RIDL_ROLE_INPUT];
    /* Member by member, as clearing the whole first is slow. Its loans ended with its last call. */
    job->state = JOB_QUEUED;
    job->id = (++server->last_serial << NUMBER_BITS | caller->number) << INDEX_BITS |
              (size_t)(job - caller->jobs);
    job->caller = caller;
    job->clients_id = envelope.call;
    job->expiry = time_after(sample->time, envelope.timeout);
    job->deadline = time_after(sample->time, envelope.time_limit);
    job->request = has_request ? message_after(sample->sample, sizeof envelope) : NULL;
    job->progress_count = 0;
    job->waits_past_deadline = envelope.waits_past_deadline;
    job->cancel_came = job->cancel_told = false;
    DL_APPEND(caller->queue, job);
    caller->job_count++;
    gauge_note(&caller->source.link->gauge, sample, 0);
    flow_add(&server->endpoint.flow, has_request ? message_prefix(job->request)->size : 0);
    if (job_is_observed(job))
        job_show(job, (struct reflection){RIDL_EVENT_REQUEST, .message = job->request,
                                          .time = sample->time});
    return true;
}

bool intake_read(ridl_server *server, struct caller *caller, unsigned spins)
{
    if (!caller->free_jobs)
        caller->free_jobs = &caller->jobs[caller->jobs_used++];
    uint32_t hold = (uint32_t)(caller->free_jobs - caller->jobs);
    struct lane_sample sample;
    if (source_take(&caller->source, RIDL_ROLE_INPUT, hold, spins, &sample) != RIDL_OK)
        return false;
    if (!open_envelope(server, caller, &sample))
        source_release(&caller->source, RIDL_ROLE_INPUT, hold);
    return true;
}

static bool has_expired(ridl_server *server, const struct job *job)
{
    return job->expiry != RIDL_FOREVER && quick_clock_now(&server->clock) >= job->expiry;
}

static struct job *next_of(ridl_server *server, struct caller *caller, unsigned spins)
{
    for (int dropped = 0; caller->queue || intake_read(server, caller, spins); dropped++) {
        if (UNLIKELY(dropped == CALL_LANE_DEPTH)) { /* it is still sending; the others come first */
            doorbell_ring(server->endpoint.waiter.doorbell);
            break;
        }
        struct job *job = caller->queue;
        if (!job)
            continue;
        DL_DELETE(caller->queue, job);
        if (!has_expired(server, job))
            return job;
        job_end(server, job, RIDL_TIMEOUT, NULL);
    }
    return NULL;
}

ridl_status intake_next(ridl_server *server, unsigned spins, struct job **result)
{
    if (UNLIKELY(server->max_holds) && server->hold_count == server->max_holds)
        return fail(RIDL_LIMIT, "all %u holds of %s are in use; release a request",
                    server->max_holds, server->endpoint.contract->id);
    struct sources *sources = &server->sources;
    ridl_status status = sources_refresh(sources);
    for (size_t left = sources->count; status == RIDL_OK && left > 0; left--) {
        struct caller *caller = (struct caller *)sources->active;
        sources->active = caller->source.next;
        struct job *job = next_of(server, caller, sources->count == 1 ? spins : 0);
        if (job) {
            job->state = JOB_TAKEN;
            job->is_held = server->max_holds;
            server->hold_count += job->is_held;
            DL_APPEND(server->taken, job);
            *result = job;
            return RIDL_OK;
        }
        if (UNLIKELY(caller->source.gone)) {
            sources_finish(sources, &caller->source);
            if (caller->job_count == 0)
                forget_caller(server, caller);
        }
    }
    return status == RIDL_OK ? RIDL_TIMEOUT : status;
}

ridl_call_state intake_state(ridl_server *server, struct job *job)
{
    struct caller *caller = job->caller;
    sources_refresh(&server->sources);
    while (intake_read(server, caller, 0))
        continue;
    int64_t deadline = job_deadline(job);
    bool is_late = deadline != RIDL_FOREVER && clock_now() >= deadline;
    bool waits_on = job->state == JOB_ACCEPTED && job->waits_past_deadline;
    return (ridl_call_state){
        .is_open = true,
        .cancel_asked =
            server->is_interruptible && (job->cancel_came || caller->source.gone || is_late),
        .abandoned = caller->source.gone || (is_late && !waits_on),
        .deadline = deadline,
        .client = caller->source.link->peer_node,
    };
}
