/* A call's messages end with its number, and one more channel has the events of all calls. */
#ifndef RIDL_TOOLS_BAG_CALLS_H
#define RIDL_TOOLS_BAG_CALLS_H

#include "tools/bag/bytes.h"

#include <ridl/observe.h>

#define EVENTS_ROLE RIDL_ROLE_COUNT
#define CALL_EVENT_TYPE "ridl_calls/msg/Event"

extern const char call_event_definition[];

/* Replaces what `payload` holds. */
void call_event_encode(struct buffer *payload, uint32_t call, const ridl_observation *seen);

#endif
