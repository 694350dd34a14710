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

/* Traffic of one kind and size. Its writer needs one loan at a time, its reader one hold. In a
 * stream of calls the writer is the client, the reader is the server, and one call is in flight. */
struct stream {
    char name[40]; /* unique in its team: letters, digits and `-` */
    enum message_kind kind;
    uint32_t width, height; /* of a frame */
    size_t bytes;           /* a pose, or a frame's pixels */
    uint32_t depth;         /* of the reader's queue; a power of two. 0 for calls */
    bool lossless;          /* a full queue holds the writer up, and does not drop its oldest */
};

/* `send` and `receive` are the harness's only calls for a message. They are chosen when a stream
 * is opened, so that they need not test what it carries. Both spin if they must wait. */
struct writer {
    /* Loans a message, writes `number` into it as payload.h says, and publishes it. A client
     * then awaits and checks every answer. */
    void (*send)(struct writer *writer, uint64_t number);
    void *port; /* the adapter's */
    const struct stream *stream;
};

struct reader {
    /* Takes a message, checks it as payload.h says, releases it and gives its number. A server
     * first sends every answer. */
    uint64_t (*receive)(struct reader *reader);
    void *port;
    const struct stream *stream;
};

struct subject {
    const char *name;
    const char *version, *build, *settings; /* for the report */
    bool bare; /* carries only the number, so it runs each kind at one size */

    /* Readies the host: daemons, namespaces, environment, shared memory. The workers inherit it
     * all, `streams` too, which come by rising size. `folder` is empty, and is removed afterwards.
     */
    void (*prepare)(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder);
    void (*open_writer)(struct writer *writer);
    /* Runs once every writer is open. Blocks until the next message sent is sure to arrive. */
    void (*open_reader)(struct reader *reader);
    /* As those two, for calls; the server is opened first. NULL in a subject that has none. */
    void (*open_server)(struct reader *server);
    void (*open_client)(struct writer *client);
};

/* Ends the run with this reason. For hosts and workers. */
__attribute__((noreturn, cold, format(printf, 1, 2))) void subject_fail(const char *format, ...);

/* While setting up: this machine cannot run the subject, and the run goes on without it. */
__attribute__((noreturn, cold, format(printf, 1, 2))) void subject_skip(const char *format, ...);

extern const struct subject floor_subject, iceoryx_subject, ridl_iceoryx_subject, ridl_shm_subject;

#endif
