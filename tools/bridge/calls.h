/* The local end of a route's calls. */
#ifndef RIDL_TOOLS_BRIDGE_CALLS_H
#define RIDL_TOOLS_BRIDGE_CALLS_H

#include "tools/bridge/route.h"

/* For ROS 2, to which an absent message is a blank one. */
void put_role(struct route *route, struct parcel *parcel, ridl_role role, const void *message);

/* Where the provider is here, the route's endpoint is a client. */
bool open_client(struct route *route);

/* Calls the provider with the message in `parcel`. RIDL_INVALID if that is malformed. */
ridl_status forward_request(struct route *route, struct parcel *parcel, int64_t timeout,
                            ridl_call *call);

/* False if there is none. It releases the message of the update before, which starts as zeros. */
bool next_update(struct route *route, ridl_update *update);

/* Otherwise it is a server, which exists only while the real provider can be reached. */
bool open_server(struct route *route);

/* When the bridge gives up a call to ROS 2 whose caller never would. */
int64_t own_deadline(struct route *route, ridl_call call);

bool next_request(struct route *route, ridl_call *call, const void **request);

void forward_progress(struct route *route, ridl_call call, struct parcel *parcel);

/* Ends the call, whatever happens. With no codec there is no result. */
void forward_result(struct route *route, ridl_call call, ridl_status outcome, struct parcel *parcel,
                    const ridl_codec *codec);

/* One that nobody waits for any more ends with RIDL_TIMEOUT instead. */
void fail_call(struct route *route, ridl_call call, const char *reason);

#endif
