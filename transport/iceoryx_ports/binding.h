/* The part of iceoryx's C binding that the lanes call. The module, binding.c, links iceoryx and
 * exports this table, so a process that never names the transport never loads iceoryx. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_BINDING_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_BINDING_H

#include <stdbool.h>
#include <stdint.h>

#include <iceoryx_binding_c/chunk.h>
#include <iceoryx_binding_c/log.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/subscriber.h>

#define BINDING_MODULE "ridl/iceoryx-ports.so" /* from the library's folder */
#define BINDING_SYMBOL "ridl_iceoryx_binding_1"

#define BINDING_CALLS(X)                                                                           \
    X(set_loglevel)                                                                                \
    X(runtime_init)                                                                                \
    X(runtime_get_instance_name)                                                                   \
    X(chunk_header_from_user_payload_const)                                                        \
    X(chunk_header_to_user_header_const)                                                           \
    X(chunk_header_from_user_payload)                                                              \
    X(chunk_header_to_user_header)                                                                 \
    X(pub_options_init)                                                                            \
    X(pub_init)                                                                                    \
    X(pub_deinit)                                                                                  \
    X(pub_loan_aligned_chunk_with_user_header)                                                     \
    X(pub_publish_chunk)                                                                           \
    X(pub_release_chunk)                                                                           \
    X(sub_options_init)                                                                            \
    X(sub_init)                                                                                    \
    X(sub_deinit)                                                                                  \
    X(sub_take_chunk)                                                                              \
    X(sub_release_chunk)                                                                           \
    X(sub_release_queued_chunks)                                                                   \
    X(sub_get_subscription_state)                                                                  \
    X(sub_get_service_description)                                                                 \
    X(sub_unsubscribe)

struct binding {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define BINDING_MEMBER(name) __typeof__(iox_##name) *name;
    BINDING_CALLS(BINDING_MEMBER)
#undef BINDING_MEMBER
    /* For a module that was loaded with a C library of its own, which did not start this thread. */
    void (*adopt_thread)(void);
    void (*exit)(int status);
};

#endif
