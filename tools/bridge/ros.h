/* ROS 2's conventions on DDS, as rmw_cyclonedds has them: names, type hashes and services. */
#ifndef RIDL_TOOLS_BRIDGE_ROS_H
#define RIDL_TOOLS_BRIDGE_ROS_H

#include "tools/bridge/route.h"

/* A type as ROS 2 knows it. */
struct ros_type {
    char name[DDS_NAME_SIZE - 32]; /* "pkg/srv/Name_Request" */
    char hash[HASH_SIZE];
};

/* The ROS 2 type of a role, which ends with `part`, such as "_Request". It is the contract's own,
 * or of the plan's `type` if that has the same CDR. With `wrapper`, it is that message of the
 * action, which has `fields` before the role's. It says why there is none. */
struct ros_role {
    ridl_role role;
    const char *part, *wrapper, *fields, *field_name;
};
bool find_ros_type(struct route *route, const struct ros_role *role, struct ros_type *type);

/* From a complete definition. */
bool make_ros_type(struct route *route, const char *name, const char *definition,
                   struct ros_type *type);

/* The topic of the route's name and `suffix`. `plan` has the rest. */
struct port *ros_open_topic(struct route *route, const char *suffix, const struct ros_type *type,
                            struct port_plan plan);

bool ros_is_mismatched(const struct port *port, dds_instance_handle_t remote);

/* Says which new readers and writers of the route's topics have other types. */
void ros_report_mismatches(struct route *route);

struct arrival {
    dds_instance_handle_t writer;
    bool is_late; /* counted, if so */
};

/* As port_take. It drops and counts what has another type. */
struct parcel *ros_take(struct route *route, struct port *port, bool checks_age,
                        struct arrival *arrival);

/* Either end of a service. */
struct service {
    struct port *requests, *replies;
    uint64_t identity;
};

struct request_id {
    uint64_t client, number;
    dds_instance_handle_t writer;
};

/* It is the server if the route's provider is here. Requests that `expire` are not sent again
 * after the route's max_age. */
bool service_open(struct route *route, const char *suffix, const struct ros_type *request,
                  const struct ros_type *response, bool expire, struct service *service);

/* The next request, or the next reply to this client, with its header read. */
struct parcel *service_take(struct route *route, struct service *service, struct request_id *id,
                            bool *is_late);

/* A parcel with the header of a request or its reply. */
struct parcel *service_parcel(uint64_t client, uint64_t number);

/* Waits a moment if discovery has yet to bring the client's reader. */
void service_reply(struct route *route, struct service *service, const struct request_id *id,
                   struct parcel *reply);

bool service_has_server(const struct service *service);

#endif
