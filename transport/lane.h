/* A lane is a one-way flow of samples from one writer to any number of readers. It is all that a
 * transport knows: bytes, with no types and no contracts.
 *
 * Each end has a user thread, which makes the fast calls, and a control thread, which makes the
 * calls marked "control" at the same time. No call waits for a peer: one that cannot go on says
 * so, and the caller spins, or arms the lane, tries once more and sleeps on its doorbell. */
#ifndef RIDL_TRANSPORT_LANE_H
#define RIDL_TRANSPORT_LANE_H

#include "transport/os/packet.h"
#include "transport/region.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LANE_MAX_DEPTH = 16000,
    LANE_MAX_HOLDS = 1024,
    LANE_MAX_READERS = 256,
    LANE_DEFAULT_HOLDS = 8,
    LANE_MAX_SAMPLE = (1 << 30) + (1 << 20),
    /* A sample's address, modulo 64, is the same in every process, and this. */
    LANE_SAMPLE_OFFSET = 16,
    LANE_NOTE_BODY = 248,
    LANE_FAMILY_SIZE = 16,
};

/* What a reader asks of the writer. It travels between processes. */
struct lane_demand {
    uint32_t depth; /* 0: the writer's */
    uint32_t max_holds;
    uint16_t lossless;
    uint16_t observes; /* a tool's: it gets what can be spared, and takes no other's place */
};

/* A set-up message between the two ends of a lane. */
struct lane_note {
    uint32_t lane;
    uint32_t kind; /* the family's own, from 1 up */
    char family[LANE_FAMILY_SIZE];
    unsigned char body[LANE_NOTE_BODY];
};

/* The other end, as one lane of a link sees it. It outlives the seat or reader that uses it. */
struct lane_peer {
    uint32_t lane;
    int socket;   /* for notes */
    int doorbell; /* the peer's */
    /* From the user thread: hands over any notes that the control thread has yet to read. */
    void (*read_notes)(struct lane_peer *peer);
    const struct transport *carrier; /* what transport_join chose for this lane */
    int own_doorbell;                /* this end's, for a transport's own thread to ring */
    /* For a reader whose samples are not in the writer's memory: checks one before it is used. */
    ridl_status (*verify)(struct lane_peer *peer, const void *sample, size_t size);
};

/* Sends a note of the carrier's family. `size` is at most LANE_NOTE_BODY; else as packet_send. */
ridl_status lane_note_send(const struct lane_peer *peer, uint32_t kind, const void *body,
                           size_t size, const struct packet_fds *fds);

struct lane_config {
    struct transport_host *host;
    const char *domain; /* its folder */
    const char *channel;
    bool broadcasts;    /* it is the channel's only lane: an output stream's */
    uint32_t depth;     /* 0: by a byte budget */
    uint32_t max_depth; /* the most that the writer or any reader may ask for */
    uint32_t history;
    uint32_t max_loans;
    uint32_t max_readers;
    size_t max_size; /* if not 0, memory for such samples is made ready at once */
    bool fixed;      /* with max_size: all the memory there will ever be */
    /* Samples may be large, so it readies memory ahead of need, on a thread that close waits for.
     */
    bool bulky;
    bool needs_reader; /* with no lossless reader that still reads, there is no room */
    bool sleeps;       /* 0: the writer only ever spins for a lossless reader */
};

struct lane_loan {
    void *sample;
    void *token;
};

struct lane_sample {
    const void *sample;
    uint64_t sequence;
    uint64_t lost;
    int64_t time;
};

struct lane_survey {
    int64_t memory;
    int64_t lag, held;  /* a seat's samples: yet to be taken, and taken but not released */
    char fallback[384]; /* why its newest memory is not from the source that it prefers, or "" */
};

struct lane_seat; /* one reader, as its writer knows it */

struct lane_writer {
    const struct lane_writer_ops *ops;
    const char *_Atomic source; /* the transport that its newest memory came from */
    bool is_slow;               /* its last two samples were so far apart that caches go cold */
    int64_t published_at;       /* its newest sample's `time`; the user thread's */
};

struct lane_writer_ops {
    /* At most max_loans at a time. Blocks only when it needs more memory. */
    ridl_status (*loan)(struct lane_writer *writer, size_t size, struct lane_loan *loan);
    /* Likewise, but gives false rather than wait for memory. */
    bool (*try_loan)(struct lane_writer *writer, size_t size, struct lane_loan *loan);
    /* May be NULL. Whether the loans' memory was taken back, and must not be touched. */
    bool (*loans_are_void)(void);
    /* Sends the first `size` bytes. RIDL_FULL: a lossless reader has no room. After any failure
     * the loan stands. */
    ridl_status (*publish)(struct lane_writer *writer, void *token, size_t size);
    void (*discard)(struct lane_writer *writer, void *token);
    /* Only for a writer that is_slow: fetches what publish will touch, while the loan is filled. */
    void (*warm)(const struct lane_writer *writer, const void *token);
    /* May be NULL. While a loan is kept, its memory is not lent again, however the loan ends. */
    void (*keep)(struct lane_writer *writer, void *token, bool is_kept);
    /* Asks lossless readers to ring the doorbell when they next make room. */
    void (*arm)(struct lane_writer *writer);
    /* Control. The reader gets every sample published after this returns. */
    ridl_status (*admit)(struct lane_writer *writer, const struct lane_peer *peer,
                         const struct lane_demand *demand, struct lane_seat **seat);
    /* Control. */
    void (*receive)(struct lane_writer *writer, struct lane_seat *seat,
                    const struct lane_note *note);
    /* Control; may be NULL. Whether samples are still moving to the reader, which a drop would cut
     * off. It ends soon for a reader that has stopped moving. */
    bool (*is_sending)(struct lane_writer *writer, struct lane_seat *seat);
    /* May be NULL. Where a reader takes a moment to come once it is admitted, waits for all such,
     * though not for long. Not under the control lock. */
    void (*await_readers)(struct lane_writer *writer);
    /* Control; may be NULL, as may `seat`. Sets what it knows, and leaves the rest. */
    void (*survey)(struct lane_writer *writer, const struct lane_seat *seat,
                   struct lane_survey *survey);
    /* Control. Only once the reader is gone, since its holds end here. */
    void (*drop)(struct lane_writer *writer, struct lane_seat *seat);
    /* After every seat is dropped. Readers keep what was published. */
    void (*close)(struct lane_writer *writer);
};

struct lane_reader {
    const struct lane_reader_ops *ops;
    const char *_Atomic source;
    size_t shared_bytes; /* of the writer's memory, which it keeps in being; control */
};

struct lane_reader_ops {
    /* Holds the next sample as number `hold`, which is unused and below max_holds. Looks again up
     * to `spins` times. RIDL_TIMEOUT, with no sentence: there is none yet. After any other failure
     * the lane cannot be read. */
    ridl_status (*take)(struct lane_reader *reader, uint32_t hold, unsigned spins,
                        struct lane_sample *sample);
    /* From any thread. */
    void (*release)(struct lane_reader *reader, uint32_t hold);
    /* Asks the writer to ring the doorbell when it next publishes. */
    void (*arm)(struct lane_reader *reader);
    /* May be NULL. Where a published sample takes time to arrive, waits for all that are on their
     * way, though not for long: the one call that waits for a peer. */
    void (*catch_up)(struct lane_reader *reader);
    /* Takes no more, and holds the writer back no more. Held samples stay. Gives the number of
     * samples that were neither taken nor yet counted as lost. */
    uint64_t (*stop)(struct lane_reader *reader);
    /* Control. Takes the descriptors that it needs. After a failure the lane cannot be read. */
    ridl_status (*receive)(struct lane_reader *reader, const struct lane_note *note,
                           struct packet_fds *fds);
    /* Control; may be NULL. The writer has closed or died. What it published is still to be read.
     */
    void (*outlive)(struct lane_reader *reader);
    void (*close)(struct lane_reader *reader);
};

/* What an endpoint's options ask for, or the most that they may. */
struct lane_limits {
    uint32_t depth, history, loans, holds, calls;
};

struct transport {
    const char *name;
    /* Transports of one family understand each other's notes. Shorter than LANE_FAMILY_SIZE. */
    const char *family;
    /* Another family, whose writers can serve this one's readers too; or NULL. */
    const char *taps;
    /* May block for memory. The config's channel and host must outlive the writer. */
    ridl_status (*open_writer)(const struct transport *transport, const struct lane_config *config,
                               struct lane_writer **writer);
    /* Control. From the first note that the writer's admit sent. */
    ridl_status (*open_reader)(const struct transport *transport, struct lane_peer *peer,
                               const struct lane_demand *demand, const struct lane_note *note,
                               struct packet_fds *fds, struct lane_reader **reader);
    const void *settings; /* the transport's own */
    /* With `taps`: takes the place of the writer's admit for this transport's readers. */
    ridl_status (*admit)(struct lane_writer *writer, const struct lane_peer *peer,
                         const struct lane_demand *demand, struct lane_seat **seat);
    const struct lane_limits *limits; /* NULL: none below every lane's */
    /* May be NULL. Gets this process ready for lanes, before each endpoint opens. May block. */
    ridl_status (*prepare)(void);
};

#define TRANSPORT_DEFAULT "auto"

/* By the name that users give. */
ridl_status transport_find(const char *name, const struct transport **transport);

/* For a lane of copies, beside lanes of `original`. Its memory comes without waiting for any other
 * process, and from no budget. */
const struct transport *transport_for_copies(const struct transport *original);

/* RIDL_LIMIT, with a sentence that names the limit. */
ridl_status transport_check_limits(const struct transport *transport, struct lane_limits asked);

/* The one place that says which ends can be joined. Gives the transport whose reader is to be
 * opened, or RIDL_MISMATCH with a sentence that names both. */
ridl_status transport_join(const struct transport *writer, const struct transport *reader,
                           const struct transport **carrier);

#endif
