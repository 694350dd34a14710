/* A DDS program that stands where a ROS 2 node would. It has idlc's types, and nothing of ridl's.
 * Its argument says what to do, and it prints what comes of that. */
#include "tests/bridge/pattern.h"

#include "ros_types.h"

#include <dds/dds.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TYPE(package, family, name) package##_##family##_dds__##name##_
#define DESCRIPTOR(package, family, name) (&package##_##family##_dds__##name##__desc)

enum {
    READER = 0,
    WRITER = 1,
    BEST_EFFORT = 2,
    DURABLE = 4
};

static dds_entity_t participant;

static dds_return_t must(dds_return_t result)
{
    if (result >= 0)
        return result;
    printf("dds-peer: %s\n", dds_strretcode(result));
    exit(1);
}

static dds_entity_t open_end(const char *name, const dds_topic_descriptor_t *type, int how,
                             const char *user_data)
{
    dds_entity_t topic = must(dds_create_topic(participant, type, name, NULL, NULL));
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(qos,
                         how & BEST_EFFORT ? DDS_RELIABILITY_BEST_EFFORT : DDS_RELIABILITY_RELIABLE,
                         DDS_INFINITY);
    dds_qset_durability(qos,
                        how & DURABLE ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, 10);
    dds_qset_userdata(qos, user_data, strlen(user_data));
    dds_entity_t end = must(how & WRITER ? dds_create_writer(participant, topic, qos, NULL)
                                         : dds_create_reader(participant, topic, qos, NULL));
    dds_delete_qos(qos);
    return end;
}

static void await_match(dds_entity_t writer)
{
    while (must(dds_get_matched_subscriptions(writer, NULL, 0)) == 0)
        usleep(1000);
}

static dds_entity_t lender;
static void *loan;

static void end_loan(void)
{
    if (loan)
        dds_return_loan(lender, &loan, 1);
    loan = NULL;
}

/* It lasts until the next take. */
static void *take(dds_entity_t reader, dds_sample_info_t *info)
{
    for (;; usleep(1000)) {
        void *sample = NULL;
        end_loan();
        if (must(dds_take(reader, &sample, info, 1, 1)) == 0)
            continue;
        lender = reader;
        loan = sample;
        if (info->valid_data)
            return sample;
    }
}

static void await_node_of(const dds_guid_t *writer)
{
    dds_entity_t reader =
        open_end("ros_discovery_info", DESCRIPTOR(rmw_dds_common, msg, ParticipantEntitiesInfo),
                 DURABLE, "");
    for (dds_sample_info_t info;;) {
        const TYPE(rmw_dds_common, msg, ParticipantEntitiesInfo) *all = take(reader, &info);
        const TYPE(rmw_dds_common, msg, NodeEntitiesInfo) *node = all->nodes._buffer;
        for (uint32_t i = 0; i < node->writer_gid_seq._length; i++)
            if (memcmp(&node->writer_gid_seq._buffer[i], writer, sizeof *writer) == 0 &&
                memcmp(&all->gid, writer, 12) == 0) {
                printf("node %s%s\n", node->node_namespace, node->node_name);
                return;
            }
    }
}

static void listen_once(void)
{
    dds_sample_info_t info;
    dds_entity_t poses =
        open_end("rt/pose", DESCRIPTOR(geometry_msgs, msg, PoseStamped), BEST_EFFORT, "");
    dds_entity_t images =
        open_end("rt/camera/depth", DESCRIPTOR(sensor_msgs, msg, Image), READER, "");
    const TYPE(geometry_msgs, msg, PoseStamped) *pose = take(poses, &info);
    printf("pose in %s, ratio %g, w %g\n", pose->header.frame_id,
           pose->header.stamp.sec / pose->pose.position[1], pose->pose.orientation[3]);
    const TYPE(sensor_msgs, msg, Image) *image = take(images, &info);
    printf("image %u %s %s\n", image->width, image->encoding,
           is_frame(image->data._buffer, image->data._length, image->header.stamp.sec) ? "whole"
                                                                                       : "wrong");
    dds_builtintopic_endpoint_t *writer =
        dds_get_matched_publication_data(images, info.publication_handle);
    void *user_data;
    size_t size;
    dds_qget_userdata(writer->qos, &user_data, &size);
    printf("%s\n", (char *)user_data);
    await_node_of(&writer->key);
    dds_free(user_data);
    dds_builtintopic_free_endpoint(writer);
}

static void talk(void)
{
    static int32_t pixels[FRAME_BYTES / 4];
    static char map[] = "map", encoding[] = "32FC1", text[] = "said once";
    dds_entity_t poses =
        open_end("rt/pose", DESCRIPTOR(geometry_msgs, msg, PoseStamped), WRITER | BEST_EFFORT, "");
    dds_entity_t images = open_end("rt/depth", DESCRIPTOR(sensor_msgs, msg, Image), WRITER, "");
    must(dds_write(open_end("rt/latched", DESCRIPTOR(std_msgs, msg, String), WRITER | DURABLE, ""),
                   &(TYPE(std_msgs, msg, String)){text}));
    for (int32_t number = 1;; number++, usleep(50000)) {
        TYPE(geometry_msgs, msg, PoseStamped)
        pose = {{{number, 0}, map}, {{0, number / 4.0, 0}, {0, 0, 0, 1}}};
        TYPE(sensor_msgs, msg, Image)
        image = {pose.header, .width = FRAME_WIDTH, .encoding = encoding,
                 .data = {FRAME_BYTES, FRAME_BYTES, (uint8_t *)pixels, false}};
        fill_frame(pixels, number);
        must(dds_write(poses, &pose));
        must(dds_write(images, &image));
    }
}

static void call(void)
{
    dds_entity_t replies = open_end("rr/powerReply", DESCRIPTOR(std_srvs, srv, SetBool_Response),
                                    READER, "clientid=7;");
    dds_entity_t requests = open_end("rq/powerRequest", DESCRIPTOR(std_srvs, srv, SetBool_Request),
                                     WRITER, "clientid=7;");
    await_match(requests);
    for (int64_t number = 1; number <= 3; number++) {
        dds_sample_info_t info;
        must(dds_write_ts(requests, &(TYPE(std_srvs, srv, SetBool_Request)){77, number, number % 2},
                          dds_time() - DDS_SECS(number == 3 ? 60 : 0)));
        const TYPE(std_srvs, srv, SetBool_Response) *reply = take(replies, &info);
        printf("reply %d/%d %d %s\n", (int)reply->guid, (int)reply->seq, reply->success,
               reply->message);
    }
}

static void serve_as(const char *request_data)
{
    static char on[] = "switched on", other[] = "for another client";
    dds_entity_t replies = open_end("rr/powerReply", DESCRIPTOR(std_srvs, srv, SetBool_Response),
                                    WRITER, "serviceid=9;");
    dds_entity_t requests = open_end("rq/powerRequest", DESCRIPTOR(std_srvs, srv, SetBool_Request),
                                     READER, request_data);
    for (dds_sample_info_t info;;) {
        const TYPE(std_srvs, srv, SetBool_Request) *request = take(requests, &info);
        if (!request->data)
            return; /* with the call open */
        await_match(replies);
        TYPE(std_srvs, srv, SetBool_Response) reply = {request->guid + 1, request->seq, 0, other};
        must(dds_write(replies, &reply));
        reply = (TYPE(std_srvs, srv, SetBool_Response)){request->guid, request->seq, true, on};
        must(dds_write(replies, &reply));
    }
}

static void serve(void)
{
    serve_as("serviceid=9;");
}

static void serve_other_request(void)
{
    serve_as("serviceid=9;typehash=RIHS01_0123;");
}

static void say(dds_entity_t writer, const char *words, int64_t age)
{
    char text[32];
    snprintf(text, sizeof text, "%s", words);
    await_match(writer);
    must(dds_write_ts(writer, &(TYPE(std_msgs, msg, String)){text}, dds_time() - age));
    must(dds_wait_for_acks(writer, DDS_INFINITY));
}

static void misbehave(void)
{
    const dds_topic_descriptor_t *string = DESCRIPTOR(std_msgs, msg, String);
    dds_topic_descriptor_t impostor = *DESCRIPTOR(builtin_interfaces, msg, Time);
    impostor.m_typename = string->m_typename;
    dds_entity_t malformed = open_end("rt/alerts", &impostor, WRITER, "");
    await_match(malformed);
    must(dds_write(malformed, &(TYPE(builtin_interfaces, msg, Time)){1000000, 0}));
    must(dds_wait_for_acks(malformed, DDS_INFINITY));
    say(open_end("rt/alerts", string, WRITER, "typehash=RIHS01_0123;"), "mismatched", 0);
    dds_entity_t writer = open_end("rt/alerts", string, WRITER, "");
    say(writer, "stale", DDS_SECS(60));
    say(writer, "good", 0);
    pause();
}

static void lag(void)
{
    dds_entity_t writer = open_end("rt/alerts", DESCRIPTOR(std_msgs, msg, String), WRITER, "");
    for (;; usleep(20000))
        say(writer, "from an hour behind", DDS_SECS(3600));
}

/* A path that grows a steady delay and then clears, after which the clock is set back. */
static void congest(void)
{
    dds_entity_t writer = open_end("rt/alerts", DESCRIPTOR(std_msgs, msg, String), WRITER, "");
    for (int i = 0; i < 3; i++)
        say(writer, "prompt", 0);
    usleep(1000000);
    for (dds_time_t end = dds_time() + DDS_MSECS(1500); dds_time() < end; usleep(20000))
        say(writer, "delayed", DDS_SECS(1));
    say(writer, "prompt", 0);
    for (;; usleep(20000))
        say(writer, "set back", DDS_SECS(3600));
}

static void hear(void)
{
    dds_entity_t reader = open_end("rt/alerts", DESCRIPTOR(std_msgs, msg, String), READER, "");
    for (dds_sample_info_t info;;)
        printf("heard %s\n", ((const TYPE(std_msgs, msg, String) *)take(reader, &info))->data);
}

/* Prints the eight ends of an action's server. */
static void survey(void)
{
    dds_entity_t readers[] = {
        must(dds_create_reader(participant, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, NULL, NULL)),
        must(dds_create_reader(participant, DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION, NULL, NULL))};
    for (int found = 0; found < 8;) {
        dds_sample_info_t info;
        const dds_builtintopic_endpoint_t *end = take(readers[found >= 5], &info);
        void *user_data = NULL;
        size_t size;
        if (!strstr(end->topic_name, "/_action/"))
            continue;
        dds_qget_userdata(end->qos, &user_data, &size);
        printf("%s %s %s\n", end->topic_name, end->type_name, strstr(user_data, "typehash="));
        dds_free(user_data);
        found++;
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"listen", listen_once},  {"talk", talk},
                 {"call", call},           {"serve", serve},
                 {"misbehave", misbehave}, {"lag", lag},
                 {"hear", hear},           {"survey", survey},
                 {"congest", congest},     {"serve-other-request", serve_other_request}};
    setlinebuf(stdout);
    const char *domain = getenv("ROS_DOMAIN_ID");
    participant = must(dds_create_participant(
        (dds_domainid_t)strtoul(domain ? domain : "0", NULL, 10), NULL, NULL));
    for (size_t i = 0; argc == 2 && i < sizeof parts / sizeof *parts; i++)
        if (strcmp(parts[i].name, argv[1]) == 0)
            parts[i].run();
    end_loan();
    return dds_delete(DDS_CYCLONEDDS_HANDLE) != DDS_RETCODE_OK;
}
