/* A subject is a transport under test. Its adapter moves numbered messages and knows no scenario.
 *
 * Each subject has a team of processes: a host, which runs `prepare`, and the workers that it then
 * forks. A team is killed when its scenario ends, so an adapter closes nothing. For the same reason
 * no call here returns an error: it calls subject_fail or subject_skip. */
#ifndef RIDL_BENCH_SUBJECTS_SUBJECT_H
#define RIDL_BENCH_SUBJECTS_SUBJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RIDL_SUBJECT_PREFIX "ridl/"

static inline bool is_ridl(const char *subject_name)
{
    return strncmp(subject_name, RIDL_SUBJECT_PREFIX, strlen(RIDL_SUBJECT_PREFIX)) == 0;
}

enum message_kind {
    MESSAGE_POSE = 1,
    MESSAGE_FRAME,
    MESSAGE_QUERY,  /* a request and its response; both are poses */
    MESSAGE_COMMAND /* a goal, its acceptance, one progress and the result; each is a pose */
};

static inline bool is_call(enum message_kind kind)
{
    return kind == MESSAGE_QUERY || kind == MESSAGE_COMMAND;
}

/* How an end waits for a message. */
enum waiting {
    WAIT_SPIN = 1,
    WAIT_SLEEP = 2, /* in the kernel, until the sender wakes it */
    WAIT_AUTO = 4   /* as the transport sees fit */
};

static inline const char *wait_name(enum waiting wait)
{
    if (wait == WAIT_AUTO)
        return "auto";
    return wait == WAIT_SPIN ? "spin" : "sleep";
}

/* Traffic of one kind and size, from one writer. It needs one loan at a time, and each reader one
 * hold. In a stream of calls the writer is the client, the one reader is the server, and one call
 * is in flight. */
struct stream {
    char name[40]; /* unique in its team: letters, digits and `-` */
    enum message_kind kind;
    enum waiting wait; /* of every end; one of the subject's `waits` */
    uint32_t readers;  /* each in a process of its own, and each gets every message */
    size_t bytes;      /* a pose, or a frame's pixels: any number from 8 up */
    uint32_t depth;    /* of each reader's queue; a power of two. 0 for calls */
    /* A full queue holds the writer up. Otherwise it drops its oldest, or holds the writer up if
     * the transport cannot do that: the newest message must arrive. */
    bool lossless;
    bool paced; /* the writer keeps a schedule, and waits for no answer */

    /* Of a frame, for payload.h. */
    uint32_t width, height, step;
    char encoding[8]; /* padded with zeros */
    bool whole;       /* every pixel is written and read */

    const char *contract; /* the id of a user's own, to carry instead; or NULL */
};

/* `send` and `receive` are the harness's only calls for a message. They are chosen when a stream
 * is opened, so that they need not test what it carries or how it waits. */
struct writer {
    /* Loans a message, writes `number` into it as payload.h says, and publishes it. A client
     * then awaits and checks every answer. */
    void (*send)(struct writer *writer, uint64_t number);
    void *port; /* the adapter's */
    const struct stream *stream;
    /* iceoryx2's own benchmark loans each message just after the send before it. So every
     * zero-copy subject does that for poses, where it shows. */
    void *next_pose;
};

struct reader {
    /* Takes a message, checks it as payload.h says, releases it and gives its number. A server
     * first sends every answer. */
    uint64_t (*receive)(struct reader *reader);
    void *port;
    const struct stream *stream;
    uint32_t index; /* among the stream's readers */
};

/* A worker may have ends of many streams, and several threads. An end is used only by the thread
 * that opened it. In one process no two calls of this table overlap, but `send` and `receive` of
 * different ends do. */
struct subject {
    const char *name;
    const char *version, *build, *settings; /* for the report */
    const char *missing; /* it was not built: how to get it. Nothing below is then used */
    unsigned waits;      /* each `enum waiting` that it has */
    bool commands;       /* its calls include MESSAGE_COMMAND */
    bool contracts;      /* it can carry a stream's `contract` */
    bool bare;           /* carries only the number, so it runs each kind at one size */

    /* Readies the host: daemons, namespaces, environment, shared memory. The workers inherit it
     * all, `streams` too, which come by rising size. `folder` is empty, and is removed afterwards.
     */
    void (*prepare)(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder);
    void (*open_writer)(struct writer *writer);
    /* Runs once every writer is open. */
    void (*open_reader)(struct reader *reader);
    /* Runs once every reader is open, and blocks until the next message is sure to reach them all.
     * NULL if open_reader sees to that. Not for calls. */
    void (*await_readers)(struct writer *writer);
    /* As open_writer and open_reader, for calls; the server is opened first, and open_client
     * blocks until it can call. NULL in a subject that has none. */
    void (*open_server)(struct reader *server);
    void (*open_client)(struct writer *client);
};

/* Ends the run with this reason. For hosts and workers. */
__attribute__((noreturn, cold, format(printf, 1, 2))) void subject_fail(const char *format, ...);

/* While setting up: this machine cannot run the subject, and the run goes on without it. */
__attribute__((noreturn, cold, format(printf, 1, 2))) void subject_skip(const char *format, ...);

extern const struct subject floor_subject, iceoryx_subject, ridl_iceoryx_subject, ridl_shm_subject;

#endif
