/* Shared by the parts of ridl's adapter: ridl.c, ridl_calls.c and ridl_dynamic.c. */
#ifndef RIDL_BENCH_SUBJECTS_RIDL_COMMON_H
#define RIDL_BENCH_SUBJECTS_RIDL_COMMON_H

#include "bench/subjects/payload.h"

#include "geometry_msgs/msg/PoseStamped.h"

#include <ridl/ridl.h>

/* Finite, so that every call pays for its deadline. Long, so that a run can be suspended. */
#define CALL_TIMEOUT RIDL_MS(24 * 3600 * 1000)

/* The one that this team runs on. */
extern const char *own_transport;

static inline void require(ridl_status status)
{
    if (status != RIDL_OK)
        subject_fail("%s: %s", ridl_status_name(status), ridl_last_error());
}

static inline void require_success(const ridl_update *update)
{
    if (update->outcome != RIDL_OK)
        subject_fail("a call ended with %s: %s", ridl_status_name(update->outcome), update->reason);
}

static inline ridl_wait wait_of(const struct stream *stream)
{
    if (stream->wait == WAIT_AUTO)
        return RIDL_WAIT_AUTO;
    return stream->wait == WAIT_SPIN ? RIDL_WAIT_SPIN : RIDL_WAIT_SLEEP;
}

/* Sending fails if the string did not fit, so only its status needs a look. */
static inline void write_pose(geometry_msgs_PoseStamped *pose, uint64_t number)
{
    ridl_set_string(pose, &pose->header.frame_id, POSE_FRAME_ID);
    POSE_WRITE(pose, number);
}

static inline uint64_t check_pose(const geometry_msgs_PoseStamped *pose)
{
    uint64_t number = STAMP_NUMBER(pose);
    POSE_CHECK(pose, number, ridl_string(pose, &pose->header.frame_id));
    return number;
}

/* A node provides a contract once, so each end of each stream has a node of its own. */
ridl_node *open_node(const struct stream *stream, const char *suffix);

/* Skips the subject if this machine lacks the transport. */
void require_available(ridl_status status);

/* Blocks until the endpoint has its peer, on the right transport. */
void require_linked(void *endpoint);

/* For a stream's `contract`. `suffix` names the reader's node, if it is the consumer. */
void open_dynamic_writer(struct writer *writer, const ridl_publisher_options *options);
void open_dynamic_reader(struct reader *reader, const ridl_subscriber_options *options,
                         const char *suffix);
void open_dynamic_server(struct reader *server, ridl_node *node,
                         const ridl_server_options *options);
void open_dynamic_client(struct writer *client, ridl_node *node,
                         const ridl_client_options *options);

void prepare_ridl(const struct subject *subject, const struct stream *streams, size_t count,
                  const char *folder);
void open_ridl_writer(struct writer *writer);
void open_ridl_reader(struct reader *reader);
void await_ridl_readers(struct writer *writer);
void open_ridl_server(struct reader *server);
void open_ridl_client(struct writer *client);

/* `preparation` is prepare_ridl, or calls it. */
#define RIDL_SUBJECT(transport_name, preparation)                                                  \
    {                                                                                              \
        .name = RIDL_SUBJECT_PREFIX transport_name, .version = RIDL_VERSION, .build = BENCH_BUILD, \
        .settings = "generated code; for frames, max_loans and max_holds 1",                       \
        .waits = WAIT_SPIN | WAIT_SLEEP | WAIT_AUTO, .commands = true, .contracts = true,          \
        .await_readers = await_ridl_readers, .prepare = (preparation),                             \
        .open_writer = open_ridl_writer, .open_reader = open_ridl_reader,                          \
        .open_server = open_ridl_server, .open_client = open_ridl_client,                          \
    }

#endif
