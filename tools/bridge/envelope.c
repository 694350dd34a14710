#include "tools/bridge/envelope.h"

#include "tools/bridge/clocks.h"

#include <inttypes.h>

/* What two clocks may drift apart between beats, and more. */
#define CLOCK_SLACK RIDL_MS(20)

struct port *envelope_open_port(struct route *route, struct port_plan plan)
{
    snprintf(plan.topic, sizeof plan.topic, "ridl/offer_%016" PRIx64 "/%s", route->binding.offer,
             plan.is_writer == has_local_provider(route) ? "down" : "up");
    snprintf(plan.type, sizeof plan.type, "ridl::Envelope1");
    return route_open_port(route, &plan);
}

bool envelope_send(struct route *route, struct port *port, const struct envelope *envelope,
                   ridl_role role, const void *message)
{
    struct parcel *parcel = parcel_new();
    put_number(parcel, 8, own_bridge());
    put_number(parcel, 8, envelope->caller);
    put_number(parcel, 8, envelope->number);
    put_number(parcel, 8, (uint64_t)envelope->time);
    put_number(parcel, 8, (uint64_t)envelope->deadline);
    put_number(parcel, 1, envelope->verb);
    put_number(parcel, 1, envelope->outcome);
    put_number(parcel, 1, message != NULL);
    put_cdr_string(parcel, envelope->reason ? envelope->reason : "");
    if (message)
        put_message(parcel, route->codecs[role], message);
    return route_send(route, port, parcel);
}

struct parcel *envelope_take(struct route *route, struct port *port, struct envelope *envelope,
                             struct sender **sender)
{
    dds_sample_info_t info;
    for (struct parcel *parcel; (parcel = port_take(port, &info)); port_release(parcel)) {
        envelope->bridge = get_number(parcel, 8);
        envelope->caller = get_number(parcel, 8);
        envelope->number = get_number(parcel, 8);
        envelope->time = (int64_t)get_number(parcel, 8);
        envelope->deadline = (int64_t)get_number(parcel, 8);
        envelope->verb = (enum verb)get_number(parcel, 1);
        envelope->outcome = (ridl_status)get_number(parcel, 1);
        envelope->has_message = get_number(parcel, 1);
        envelope->reason = get_cdr_string(parcel);
        if (sender)
            *sender = route_sender(route, port, info.publication_handle);
        if (is_whole(route, parcel))
            return parcel;
    }
    return NULL;
}

bool envelope_is_on_time(struct route *route, struct envelope *envelope)
{
    if (!to_own_time(envelope->bridge, &envelope->time) ||
        !to_own_time(envelope->bridge, &envelope->deadline)) {
        route_count(route, LATE, 1, "its bridge is out of touch, so its age is not known");
        return false;
    }
    int64_t now = ridl_monotonic_ns(), max_age = route->plan->max_age;
    if (max_age == RIDL_FOREVER ||
        (envelope->time >= now - max_age && envelope->time <= now + CLOCK_SLACK))
        return true;
    route_count(route, LATE, 1, "it was %.3f s on its way",
                ((double)now - (double)envelope->time) / 1e9);
    return false;
}
