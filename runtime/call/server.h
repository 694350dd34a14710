/* A server's private state, shared by its files:
 *   server.c    its life, and the calls that take
 *   intake.c    reading clients' lanes into jobs
 *   answers.c   the calls that answer
 * All of it is under `lock`, which is taken before the control lock. */
#ifndef RIDL_RUNTIME_CALL_SERVER_H
#define RIDL_RUNTIME_CALL_SERVER_H

#include "runtime/call/envelope.h"
#include "runtime/node/sources.h"
#include "transport/os/biased_lock.h"
#include "transport/os/quick_clock.h"

enum {
    MOST_HELD_REQUESTS = 255,
    JOBS_PER_CALLER =
        MAX_CALLS + MOST_HELD_REQUESTS + 1, /* one is always free, to read a cancel with */
    MAX_CALLERS = 1024,                     /* living or with jobs still open */
};

/* One call, as its server knows it. Its index in its caller is its request's hold. */
struct job {
    enum {
        JOB_FREE,
        JOB_ENDED, /* but its request is held */
        JOB_QUEUED,
        JOB_TAKEN,
        JOB_ACCEPTED
    } state;
    ridl_call id;
    struct caller *caller;
    ridl_call clients_id;
    int64_t expiry, deadline;
    const void *request;
    void *loans[RIDL_ROLE_COUNT];
    uint32_t progress_count;
    bool waits_past_deadline, cancel_came, cancel_told, is_held;
    struct job *prev, *next; /* in its caller's free list or queue, or the server's taken */
};

/* One client's link. */
struct caller {
    struct source source;
    uint32_t number; /* its place in the server's table, from 1; 0: it has none yet */
    bool has_failed;
    struct mirror *mirror; /* its server's */
    uint32_t job_count, ended_count, jobs_used;
    struct job *free_jobs, *queue;
    struct outlet outlets[RIDL_ROLE_COUNT];
    struct job jobs[JOBS_PER_CALLER];
};

struct ridl_server {
    struct endpoint endpoint;
    struct biased_lock lock;
    struct sources sources;
    struct quick_clock clock;
    bool is_interruptible;
    uint32_t max_holds, hold_count;
    uint64_t last_serial;
    struct job *taken;
    struct handler request_handler, cancel_handler;
    struct caller *callers[MAX_CALLERS + 1];
};

extern const struct endpoint_ops server_ops;

static inline int64_t job_deadline(const struct job *job)
{
    return job->state == JOB_ACCEPTED ? job->deadline : job->expiry;
}

static inline bool job_is_observed(const struct job *job)
{
    return UNLIKELY(mirror_is_on(job->caller->mirror));
}

/* intake.c */
/* Reads one sample of the caller's lane; false if there was none. */
bool intake_read(ridl_server *server, struct caller *caller, unsigned spins);
/* The next job that has not expired, now taken. RIDL_TIMEOUT: there is none. */
ridl_status intake_next(ridl_server *server, unsigned spins, struct job **result);
/* Reads all that the job's caller has sent, and looks at the clock. */
ridl_call_state intake_state(ridl_server *server, struct job *job);
/* NULL, with the reason, unless the call was taken and has not ended. */
struct job *job_find(const ridl_server *server, ridl_call call);
/* Tells the server's observers. Fills in the call and the peer. */
__attribute__((noinline)) void job_show(const struct job *job, struct reflection what);
/* Frees it unless it is held, and its caller if that was all that kept it. */
void job_free(ridl_server *server, struct job *job);
ridl_status job_release(ridl_server *server, ridl_call call);
/* Gives up its link, and tells it the last error. */
RARE void caller_fail(struct caller *caller, ridl_status status);
void caller_free(void *source);

/* answers.c */
/* Ends it with no message. */
__attribute__((noinline)) void job_end(ridl_server *server, struct job *job, ridl_status outcome,
                                       const char *reason);

#endif
