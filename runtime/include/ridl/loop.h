/* One loop for each node, which runs callbacks in the caller's thread, one item of each in turn.
 *
 * Except for ridl_stop, the loop is used by one thread at a time, and so are its timers and any
 * endpoint with a callback other than ridl_on_peer's. A callback may call anything but ridl_spin
 * and ridl_spin_once; an endpoint or node that it closes goes once it returns. A NULL callback
 * removes the one before. */
#ifndef RIDL_LOOP_H
#define RIDL_LOOP_H

#include <ridl/client.h>
#include <ridl/server.h>
#include <ridl/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ridl_timer ridl_timer;

/* Runs callbacks until ridl_stop, and then gives RIDL_OK. An endpoint's failure, such as a refused
 * version, ends it too, once; it may be called again. */
RIDL_API ridl_status ridl_spin(ridl_node *node);

/* Blocks for up to `timeout` until something is ready, and runs a bounded amount of what is.
 * RIDL_TIMEOUT if nothing was; RIDL_STOPPED after ridl_stop. */
RIDL_API ridl_status ridl_spin_once(ridl_node *node, int64_t timeout);

/* Ends the current or the next spin. Safe in any thread and in a signal handler, until the node
 * is closed. */
RIDL_API void ridl_stop(ridl_node *node);

/* A descriptor for a loop of your own: whenever it is readable, call ridl_spin_once(node, 0).
 * The node owns it; do not read it. */
RIDL_API ridl_status ridl_node_fd(ridl_node *node, int *fd);

/* The message is released when the callback returns, unless that calls ridl_keep. */
typedef void ridl_sample_callback(const void *message, const ridl_sample_info *info, void *user);
RIDL_API ridl_status ridl_on_sample(ridl_subscriber *subscriber, ridl_sample_callback *callback,
                                    void *user);

/* The call stays open after the callback, until it is ended. */
typedef void ridl_request_callback(ridl_call call, const void *request, void *user);
RIDL_API ridl_status ridl_on_request(ridl_server *server, ridl_request_callback *callback,
                                     void *user);

/* Once for each goal that was taken and whose state's cancel_asked has become true. */
typedef void ridl_cancel_callback(ridl_call call, void *user);
RIDL_API ridl_status ridl_on_cancel(ridl_server *server, ridl_cancel_callback *callback,
                                    void *user);

/* The update's message is released when the callback returns, unless that calls ridl_keep. */
typedef void ridl_update_callback(const ridl_update *update, void *user);
RIDL_API ridl_status ridl_on_update(ridl_client *client, ridl_update_callback *callback,
                                    void *user);

/* In a sample's or an update's callback: its message stays held until it is released. While all
 * holds are in use, the callback waits. */
RIDL_API ridl_status ridl_keep(void *endpoint);

/* For any endpoint, which another thread may go on using, though not close. */
typedef void ridl_peer_callback(const ridl_peer_event *event, void *user);
RIDL_API ridl_status ridl_on_peer(void *endpoint, ridl_peer_callback *callback, void *user);

/* Fires every `period` from now, on a fixed schedule; ticks that were missed are skipped. The node
 * owns it. `timer` may be NULL. */
typedef void ridl_timer_callback(void *user);
RIDL_API ridl_status ridl_timer_open(ridl_node *node, int64_t period, ridl_timer_callback *callback,
                                     void *user, ridl_timer **timer);
RIDL_API void ridl_timer_close(ridl_timer *timer);

/* For generated code: `relay` gives `callback` its real type back, and calls it. */
typedef void ridl_function(void);
typedef void ridl_sample_relay(ridl_function *callback, const void *message,
                               const ridl_sample_info *info, void *user);
typedef void ridl_request_relay(ridl_function *callback, ridl_call call, const void *request,
                                void *user);
RIDL_API ridl_status ridl_relay_samples(ridl_subscriber *subscriber, ridl_sample_relay *relay,
                                        ridl_function *callback, void *user);
RIDL_API ridl_status ridl_relay_requests(ridl_server *server, ridl_request_relay *relay,
                                         ridl_function *callback, void *user);

#ifdef __cplusplus
}
#endif

#endif
