/* Shared by the two halves of ridl's adapter: streams in ridl.c, and calls in ridl_calls.c. */
#ifndef RIDL_BENCH_SUBJECTS_RIDL_COMMON_H
#define RIDL_BENCH_SUBJECTS_RIDL_COMMON_H

#include "bench/subjects/payload.h"

#include "geometry_msgs/msg/PoseStamped.h"

#include <ridl/ridl.h>

/* The one that this team runs on. */
extern const char *own_transport;

static inline void require(ridl_status status)
{
    if (status != RIDL_OK)
        subject_fail("%s: %s", ridl_status_name(status), ridl_last_error());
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

void open_ridl_server(struct reader *server);
void open_ridl_client(struct writer *client);

#endif
