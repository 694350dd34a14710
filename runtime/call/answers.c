#include "runtime/call/server.h"

#include "transport/os/clock.h"

#include <string.h>

/* What an answering call was given. */
struct answer {
    ridl_role role;
    ridl_status outcome;
    size_t room;
    void *message;
    const char *reason;
};

typedef ridl_status answer_step(ridl_server *server, struct job *job, struct answer *answer);

static inline ridl_status with_job(ridl_server *server, ridl_call call, answer_step *step,
                                   struct answer *answer)
{
    if (UNLIKELY(!endpoint_is_usable((void *)server, &server_ops)))
        return endpoint_fail_unusable((void *)server, &server_ops);
    bool by_bias = biased_lock(&server->lock);
    struct job *job = job_find(server, call);
    ridl_status status = job ? step(server, job, answer) : RIDL_INVALID;
    biased_unlock(&server->lock, by_bias);
    return status;
}

/* Before it is sent, since its slot may be lent again at once. */
__attribute__((noinline)) static void show_reply(const struct job *job,
                                                 const struct reply_envelope *envelope)
{
    static const ridl_event events[] = {[ENVELOPE_ACCEPTED] = RIDL_EVENT_ACCEPTED,
                                        [ENVELOPE_PROGRESS] = RIDL_EVENT_PROGRESS,
                                        [ENVELOPE_OUTCOME] = RIDL_EVENT_OUTCOME};
    const void *message = envelope->has_message ? message_after(envelope, sizeof *envelope) : NULL;
    job_show(job, (struct reflection){
                      events[envelope->kind], .message = message, .outcome = envelope->outcome,
                      .reason = envelope->has_reason ? (const char *)(envelope + 1) : NULL});
}

static ridl_status send_reply(struct job *job, ridl_role role, const struct sealed *sealed,
                              struct reply_envelope envelope)
{
    envelope.call = job->clients_id;
    envelope.progress_count = job->progress_count;
    *(struct reply_envelope *)sealed->envelope = envelope;
    if (job_is_observed(job))
        show_reply(job, sealed->envelope);
    return outlet_send(&job->caller->outlets[role], sealed);
}

/* One that is too long is cut where a UTF-8 character begins. */
static const char *copy_reason(char copy[REASON_SIZE], const char *reason)
{
    size_t length = strnlen(reason, REASON_SIZE - 1);
    while (length > 0 && (reason[length] & 0xc0) == 0x80)
        length--;
    memcpy(copy, reason, length);
    copy[length] = 0;
    return copy;
}

static ridl_status send_bare(struct job *job, struct reply_envelope envelope, const char *reason)
{
    struct sealed sealed;
    ridl_status status = outlet_loan_envelope(&job->caller->outlets[RIDL_ROLE_RESULT], &sealed);
    if (status != RIDL_OK)
        return status;
    if (reason) {
        memcpy((char *)sealed.envelope + sizeof envelope, reason, strlen(reason) + 1);
        sealed.size += REASON_SIZE;
        envelope.has_reason = true;
    }
    return send_reply(job, RIDL_ROLE_RESULT, &sealed, envelope);
}

static void discard_loan(struct job *job, ridl_role role)
{
    if (job->loans[role])
        outlet_discard(&job->caller->outlets[role], job->loans[role]);
    job->loans[role] = NULL;
}

/* A client that cannot be given its outcome loses the link instead, rather than wait for ever. */
static void close_job(ridl_server *server, struct job *job, ridl_status sent)
{
    discard_loan(job, RIDL_ROLE_OUTPUT);
    discard_loan(job, RIDL_ROLE_RESULT);
    if (UNLIKELY(sent != RIDL_OK))
        caller_fail(job->caller, sent);
    job_free(server, job);
}

void job_end(ridl_server *server, struct job *job, ridl_status outcome, const char *reason)
{
    /* It may be ridl_last_error's text, which even a loan that succeeds can replace. */
    char copy[REASON_SIZE];
    reason = reason ? copy_reason(copy, reason) : NULL;
    discard_loan(job, RIDL_ROLE_RESULT);
    struct reply_envelope envelope = {.kind = ENVELOPE_OUTCOME, .outcome = (uint8_t)outcome};
    close_job(server, job, send_bare(job, envelope, reason));
}

static bool is_command(const ridl_server *server)
{
    return server->endpoint.contract->kind == RIDL_COMMAND;
}

static ridl_status check_undecided(const ridl_server *server, const struct job *job)
{
    if (!is_command(server))
        return fail(RIDL_INVALID, "a query is neither accepted nor rejected");
    return job->state == JOB_TAKEN ? RIDL_OK : fail(RIDL_INVALID, "the goal is already accepted");
}

static ridl_status check_accepted(const ridl_server *server, const struct job *job)
{
    if (is_command(server) && job->state != JOB_ACCEPTED)
        return fail(RIDL_INVALID, "a goal of %s must first be accepted",
                    server->endpoint.contract->id);
    return RIDL_OK;
}

static ridl_status accept_goal(ridl_server *server, struct job *job, struct answer *unused)
{
    (void)unused;
    ridl_status status = check_undecided(server, job);
    if (status != RIDL_OK)
        return status;
    int64_t expiry = job->expiry;
    if (expiry == RIDL_FOREVER || quick_clock_now(&server->clock) < expiry)
        status = send_bare(job, (struct reply_envelope){.kind = ENVELOPE_ACCEPTED}, NULL);
    else
        status = RIDL_TIMEOUT;
    /* The client reads the clock and then its lane before it gives up, and here the order is the
     * other way round. So however either is paused, a goal that timed out there does not run. */
    if (status == RIDL_OK && (expiry == RIDL_FOREVER || clock_now() < expiry)) {
        job->state = JOB_ACCEPTED;
        return RIDL_OK;
    }
    if (status != RIDL_OK && status != RIDL_TIMEOUT) {
        close_job(server, job, status);
        return status;
    }
    job_end(server, job, RIDL_TIMEOUT, NULL);
    return fail(RIDL_TIMEOUT, "the goal's client gave up before it was accepted; it must not run");
}

HOT ridl_status ridl_accept(ridl_server *server, ridl_call call)
{
    return with_job(server, call, accept_goal, NULL);
}

static ridl_status refuse(ridl_server *server, struct job *job, struct answer *answer)
{
    ridl_status status = answer->outcome == RIDL_REJECTED ? check_undecided(server, job) : RIDL_OK;
    if (status == RIDL_OK)
        job_end(server, job, answer->outcome, answer->reason);
    return status;
}

ridl_status ridl_reject(ridl_server *server, ridl_call call, const char *reason)
{
    return with_job(server, call, refuse,
                    &(struct answer){.outcome = RIDL_REJECTED, .reason = reason});
}

ridl_status ridl_fail(ridl_server *server, ridl_call call, const char *reason)
{
    return with_job(server, call, refuse,
                    &(struct answer){.outcome = RIDL_FAILED, .reason = reason});
}

static ridl_status loan(ridl_server *server, struct job *job, struct answer *answer)
{
    const ridl_contract *contract = server->endpoint.contract;
    if (!contract->types[answer->role])
        return fail(RIDL_INVALID, "%s has no %s", contract->id,
                    answer->role == RIDL_ROLE_OUTPUT ? "progress" : "result");
    discard_loan(job, answer->role);
    ridl_status status =
        outlet_loan(&job->caller->outlets[answer->role], answer->room, &job->loans[answer->role]);
    answer->message = job->loans[answer->role];
    return status;
}

static inline ridl_status loan_role(ridl_server *server, ridl_call call, ridl_role role,
                                    size_t room, void **message)
{
    if (!message)
        return fail_no_place("message");
    struct answer answer = {.role = role, .room = room};
    ridl_status status = with_job(server, call, loan, &answer);
    *message = answer.message;
    return status;
}

HOT ridl_status ridl_loan_progress(ridl_server *server, ridl_call call, size_t room,
                                   void **progress)
{
    return loan_role(server, call, RIDL_ROLE_OUTPUT, room, progress);
}

HOT ridl_status ridl_loan_result(ridl_server *server, ridl_call call, size_t room, void **result)
{
    return loan_role(server, call, RIDL_ROLE_RESULT, room, result);
}

static ridl_status check_loan(const struct job *job, const struct answer *answer)
{
    if (answer->message && answer->message == job->loans[answer->role])
        return RIDL_OK;
    return fail(RIDL_INVALID, "the message is not the one on loan for this call");
}

static ridl_status seal(struct job *job, ridl_role role, struct sealed *sealed)
{
    void *message = job->loans[role];
    job->loans[role] = NULL;
    return outlet_seal(&job->caller->outlets[role], message, sealed);
}

static ridl_status send_progress(ridl_server *server, struct job *job, struct answer *answer)
{
    struct sealed sealed;
    ridl_status status = check_accepted(server, job);
    if (status == RIDL_OK)
        status = check_loan(job, answer);
    if (status == RIDL_OK)
        status = seal(job, RIDL_ROLE_OUTPUT, &sealed);
    if (status != RIDL_OK)
        return status;
    job->progress_count++;
    return send_reply(job, RIDL_ROLE_OUTPUT, &sealed,
                      (struct reply_envelope){.kind = ENVELOPE_PROGRESS, .has_message = true});
}

HOT ridl_status ridl_send_progress(ridl_server *server, ridl_call call, void *progress)
{
    return with_job(server, call, send_progress,
                    &(struct answer){.role = RIDL_ROLE_OUTPUT, .message = progress});
}

static ridl_status finish(ridl_server *server, struct job *job, struct answer *answer)
{
    ridl_status outcome = answer->outcome;
    if (outcome != RIDL_OK && outcome != RIDL_FAILED &&
        (outcome != RIDL_CANCELLED || !is_command(server))) {
        if (outcome != RIDL_TIMEOUT || answer->message || !intake_state(server, job).abandoned)
            return fail(RIDL_INVALID, "a call cannot be finished with %s",
                        ridl_status_name(outcome));
        job_end(server, job, outcome, NULL);
        return RIDL_OK;
    }
    bool needs_result = outcome == RIDL_OK && server->endpoint.contract->types[RIDL_ROLE_RESULT];
    ridl_status status = check_accepted(server, job);
    if (status == RIDL_OK && (answer->message || needs_result))
        status = check_loan(job, answer);
    if (status != RIDL_OK)
        return status;
    if (!answer->message) {
        job_end(server, job, outcome, NULL);
        return RIDL_OK;
    }

    struct sealed sealed;
    status = seal(job, RIDL_ROLE_RESULT, &sealed);
    if (status != RIDL_OK) {
        job_end(server, job, RIDL_FAILED, ridl_last_error());
        return status;
    }
    struct reply_envelope envelope = {
        .kind = ENVELOPE_OUTCOME, .outcome = (uint8_t)outcome, .has_message = true};
    status = send_reply(job, RIDL_ROLE_RESULT, &sealed, envelope);
    close_job(server, job, status);
    return status;
}

HOT ridl_status ridl_finish(ridl_server *server, ridl_call call, ridl_status outcome, void *result)
{
    return with_job(
        server, call, finish,
        &(struct answer){.role = RIDL_ROLE_RESULT, .outcome = outcome, .message = result});
}
