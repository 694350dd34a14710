#include "tools/bridge/port.h"

#include "tools/bridge/network.h"
#include "tools/bridge/sertype.h"
#include "tools/ridl/console.h"

static dds_qos_t *make_qos(const struct port_plan *plan)
{
    dds_qos_t *qos = dds_create_qos();
    dds_qset_ignorelocal(qos, DDS_IGNORELOCAL_PARTICIPANT);
    dds_qset_writer_data_lifecycle(qos, false);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, (int32_t)plan->depth);
    dds_qset_reliability(
        qos, plan->is_best_effort ? DDS_RELIABILITY_BEST_EFFORT : DDS_RELIABILITY_RELIABLE,
        DDS_MSECS(100));
    if (plan->is_durable) {
        dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
        dds_qset_durability_service(qos, 0, DDS_HISTORY_KEEP_LAST, (int32_t)plan->depth,
                                    DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED,
                                    DDS_LENGTH_UNLIMITED);
    }
    if (plan->lifespan && plan->is_writer)
        dds_qset_lifespan(qos, plan->lifespan);
    if (plan->user_data_size)
        dds_qset_userdata(qos, plan->user_data, plan->user_data_size);
    return qos;
}

bool port_open(struct port *port, const struct port_plan *plan, dds_on_data_available_fn on_data,
               void *user)
{
    *port = (struct port){.plan = *plan, .sertype = sertype_new(plan->type)};
    dds_return_t result = port->topic =
        dds_create_topic_sertype(participant, plan->topic, &port->sertype, NULL, NULL, NULL);
    if (result < 0) {
        ddsi_sertype_free(port->sertype);
    } else {
        dds_qos_t *qos = make_qos(plan);
        dds_listener_t *listener = dds_create_listener(user);
        dds_lset_data_available(listener, on_data);
        result = port->entity = plan->is_writer
                                    ? dds_create_writer(participant, port->topic, qos, NULL)
                                    : dds_create_reader(participant, port->topic, qos, listener);
        dds_delete_listener(listener);
        dds_delete_qos(qos);
    }
    if (result > 0)
        return true;
    say("Cyclone DDS refuses the topic %s of type %s: %s", plan->topic, plan->type,
        dds_strretcode(result));
    port_close(port);
    return false;
}

void port_close(struct port *port)
{
    if (port->entity > 0)
        dds_delete(port->entity);
    if (port->topic > 0)
        dds_delete(port->topic);
    port->entity = port->topic = 0;
}

bool port_send(struct port *port, struct parcel *parcel)
{
    if (parcel->is_bad || parcel->size > INT32_MAX) {
        parcel_free(parcel);
        return false;
    }
    put_zeros(parcel, 4, 0);
    ddsi_serdata_init(&parcel->serdata, port->sertype, SDK_DATA);
    return dds_writecdr(port->entity, &parcel->serdata) == DDS_RETCODE_OK;
}

struct parcel *port_take(struct port *port, dds_sample_info_t *info)
{
    struct ddsi_serdata *data;
    while (port->entity && dds_takecdr(port->entity, &data, 1, info, DDS_ANY_STATE) == 1) {
        if (info->valid_data) {
            struct parcel *parcel = (struct parcel *)data;
            parcel->is_unread = false;
            return parcel;
        }
        ddsi_serdata_unref(data);
    }
    return NULL;
}

void port_release(struct parcel *parcel)
{
    ddsi_serdata_unref(&parcel->serdata);
}

uint64_t port_collect_lost(struct port *port)
{
    dds_sample_lost_status_t status;
    if (!port->entity || dds_get_sample_lost_status(port->entity, &status) != DDS_RETCODE_OK)
        return 0;
    return (uint64_t)status.total_count_change + sertype_collect_unread(port->sertype);
}

size_t port_match_count(const struct port *port)
{
    dds_return_t count = port->plan.is_writer ? dds_get_matched_subscriptions(port->entity, NULL, 0)
                                              : dds_get_matched_publications(port->entity, NULL, 0);
    return count > 0 ? (size_t)count : 0;
}
