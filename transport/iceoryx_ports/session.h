/* This process's one registration with RouDi. It begins with the first port, and ends in exit. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_SESSION_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_SESSION_H

#include "transport/iceoryx_ports/binding.h"

#include <ridl/status.h>

/* Whoever has a port may read these. */
extern struct binding iox;
extern uint32_t session_largest_payload;

/* False, and not locked, once exit has begun to take iceoryx apart. */
bool session_lock(void);
void session_unlock(void);

/* Has RouDi free what killed processes held. False if there were none. May block for some seconds.
 */
bool session_bury_dead(void);

/* The rest are called under the lock. */

/* Registers if need be, and checks that the same RouDi still runs. May block for some seconds. */
ridl_status session_join(void);

/* Runs a request to RouDi, which may never return, on a thread of its own. RIDL_UNAVAILABLE: it
 * took too long. Then `argument` is the session's, until it calls `undo` with it. */
ridl_status session_request(void *(*request)(void *), void (*undo)(void *), void *argument);

/* The name that RouDi knows this process by. */
const char *session_name(void);

#endif
