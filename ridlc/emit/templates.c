#include "ridlc/emit/templates.h"

enum {
    OUTPUT_STREAM = 1 << RIDL_OUTPUT_STREAM,
    INPUT_STREAM = 1 << RIDL_INPUT_STREAM,
    QUERY = 1 << RIDL_QUERY,
    COMMAND = 1 << RIDL_COMMAND,
    STREAM = OUTPUT_STREAM | INPUT_STREAM,
    CALL = QUERY | COMMAND,

    WITH_INPUT = 1 << RIDL_ROLE_INPUT,
    WITH_OUTPUT = 1 << RIDL_ROLE_OUTPUT,
    WITH_RESULT = 1 << RIDL_ROLE_RESULT,
};

#define OPAQUE "typedef struct $N $N;\n"

#define RETURNING(type, parameters, body)                                                          \
    "RIDL_UNUSED static inline " type "$N(\n    " parameters ")\n{\n" body "}\n"
#define FUNCTION(parameters, body) RETURNING("ridl_status ", parameters, body)

#define FORWARDS(call) "    return " call ";\n"

/* The library writes to `untyped`, since writing through a cast of `out` would break aliasing. */
#define YIELDS(out, type, untyped_type, call)                                                      \
    "    " untyped_type " *untyped = NULL;\n"                                                      \
    "    ridl_status status = " call ";\n"                                                         \
    "    *" out " = status == RIDL_OK ? (" type " *)untyped : NULL;\n"                             \
    "    return status;\n"

#define PROVIDE(role)                                                                              \
    FUNCTION("ridl_node *node, const ridl_" role "_options *options, $X_" role " **" role,         \
             YIELDS(role, "$X_" role, "ridl_" role,                                                \
                    "ridl_provide_" role "(node, &$X_contract, options, &untyped)"))

#define CONNECT(role)                                                                              \
    FUNCTION("ridl_node *node, const char *provider, const ridl_" role "_options *options,\n"      \
             "    $X_" role " **" role,                                                            \
             YIELDS(role, "$X_" role, "ridl_" role,                                                \
                    "ridl_connect_" role "(node, &$X_contract, provider, options, &untyped)"))

/* The function `name` of an endpoint of `role`, with more parameters. */
#define METHOD(role, name, parameters, arguments)                                                  \
    FUNCTION("$X_" role " *" role parameters,                                                      \
             FORWARDS("ridl_" name "((ridl_" role " *)" role arguments ")"))

#define LOAN(role, name, parameters, arguments, type, out)                                         \
    FUNCTION("$X_" role " *" role parameters ", size_t room, " type " **" out,                     \
             YIELDS(out, type, "void",                                                             \
                    "ridl_" name "((ridl_" role " *)" role arguments ", room, &untyped)"))

#define ANSWER(name, parameters, arguments)                                                        \
    METHOD("server", name, ", ridl_call call" parameters, ", call" arguments)
#define ANSWER_LOAN(name, type, out) LOAN("server", name, ", ridl_call call", ", call", type, out)

#define UPDATE_MESSAGE(type, stage)                                                                \
    RETURNING("const " type " *", "const ridl_update *update",                                     \
              FORWARDS("update->stage == " stage " ? (const " type " *)update->message : NULL"))

#define RELAYED(role, name)                                                                        \
    METHOD(role, name, ", $X_callback *callback, void *user",                                      \
           ", $X_relay, (ridl_function *)callback, user")

const wrapper wrapper_templates[] = {
    {STREAM, 0, "publisher", OPAQUE},
    {STREAM, 0, "subscriber", OPAQUE},
    {OUTPUT_STREAM, 0, "provide", PROVIDE("publisher")},
    {INPUT_STREAM, 0, "connect", CONNECT("publisher")},
    {STREAM, 0, "loan", LOAN("publisher", "loan", "", "", "$M", "message")},
    {STREAM, 0, "publish", METHOD("publisher", "publish", ", $M *message", ", message")},
    {STREAM, 0, "discard", METHOD("publisher", "discard", ", $M *message", ", message")},
    {OUTPUT_STREAM, 0, "connect", CONNECT("subscriber")},
    {INPUT_STREAM, 0, "provide", PROVIDE("subscriber")},
    {STREAM, 0, "take",
     FUNCTION("$X_subscriber *subscriber, int64_t timeout, const $M **message",
              YIELDS("message", "const $M", "const void",
                     "ridl_take((ridl_subscriber *)subscriber, timeout, &untyped)"))},
    {STREAM, 0, "release", METHOD("subscriber", "release", ", const $M *message", ", message")},
    {STREAM, 0, "callback",
     "typedef void $N(\n    const $M *message, const ridl_sample_info *info, void *user);\n"},
    {STREAM, 0, "relay",
     RETURNING("void ",
               "ridl_function *callback, const void *message, const ridl_sample_info *info, "
               "void *user",
               "    (($X_callback *)callback)((const $M *)message, info, user);\n")},
    {STREAM, 0, "on_sample", RELAYED("subscriber", "relay_samples")},

    {CALL, 0, "client", OPAQUE},
    {CALL, 0, "server", OPAQUE},
    {CALL, 0, "connect", CONNECT("client")},
    {CALL, WITH_INPUT, "loan", LOAN("client", "loan_request", "", "", "$I", "request")},
    {CALL, WITH_INPUT, "discard",
     METHOD("client", "discard_request", ", $I *request", ", request")},
    {CALL, 0, "call",
     FUNCTION("$X_client *client$i[, $I *request|], int64_t timeout$r[, const $R **reply|]",
              "    const void *untyped = NULL;\n"
              "    ridl_status status =\n"
              "        ridl_call_and_wait((ridl_client *)client, $i[request|NULL], timeout, "
              "$r[reply ? |]&untyped$r[ : NULL|]);\n"
              "$r[    if (reply)\n        *reply = (const $R *)untyped;\n|]"
              "    return status;\n")},
    {QUERY, 0, "send",
     METHOD("client", "send_request", ", $I *request, int64_t timeout, ridl_call *call",
            ", request, timeout, RIDL_FOREVER, call")},
    {COMMAND, 0, "send",
     METHOD("client", "send_request",
            "$i[, $I *request|], int64_t timeout, int64_t time_limit,\n    ridl_call *call",
            ", $i[request|NULL], timeout, time_limit, call")},
    {CALL, 0, "next",
     METHOD("client", "next_update", ", ridl_call call, int64_t timeout, ridl_update *update",
            ", call, timeout, update")},
    {CALL, 0, "on_update",
     METHOD("client", "on_update", ", ridl_update_callback *callback, void *user",
            ", callback, user")},
    {QUERY, 0, "response_of", UPDATE_MESSAGE("$R", "RIDL_DONE")},
    {COMMAND, WITH_OUTPUT, "progress_of", UPDATE_MESSAGE("$O", "RIDL_PROGRESS")},
    {COMMAND, WITH_RESULT, "result_of", UPDATE_MESSAGE("$R", "RIDL_DONE")},
    {COMMAND, TRAIT_INTERRUPTIBLE, "cancel",
     METHOD("client", "cancel", ", ridl_call call", ", call")},
    {QUERY, 0, "release", METHOD("client", "release_reply", ", const $R *response", ", response")},
    {COMMAND, 0, "release",
     METHOD("client", "release_reply", ", const void *message", ", message")},

    {CALL, 0, "provide", PROVIDE("server")},
    {CALL, 0, "take",
     FUNCTION("$X_server *server, int64_t timeout, ridl_call *call$i[, const $I **request|]",
              "    const void *untyped = NULL;\n"
              "    ridl_status status = "
              "ridl_take_request((ridl_server *)server, timeout, call, &untyped);\n"
              "$i[    if (request)\n        *request = (const $I *)untyped;\n|]"
              "    return status;\n")},
    {CALL, 0, "callback", "typedef void $N(ridl_call call$i[, const $I *request|], void *user);\n"},
    {CALL, 0, "relay",
     RETURNING("void ", "ridl_function *callback, ridl_call call, const void *request, void *user",
               "$i[|    (void)request;\n]"
               "    (($X_callback *)callback)(call$i[, (const $I *)request|], user);\n")},
    {CALL, 0, "on_request", RELAYED("server", "relay_requests")},
    {COMMAND, TRAIT_INTERRUPTIBLE, "on_cancel",
     METHOD("server", "on_cancel", ", ridl_cancel_callback *callback, void *user",
            ", callback, user")},
    {QUERY, 0, "loan_response", ANSWER_LOAN("loan_result", "$R", "response")},
    {QUERY, 0, "reply", ANSWER("finish", ", $R *response", ", RIDL_OK, response")},
    {COMMAND, 0, "accept", ANSWER("accept", "", "")},
    {COMMAND, 0, "reject", ANSWER("reject", ", const char *reason", ", reason")},
    {COMMAND, WITH_OUTPUT, "loan_progress", ANSWER_LOAN("loan_progress", "$O", "progress")},
    {COMMAND, WITH_OUTPUT, "progress", ANSWER("send_progress", ", $O *progress", ", progress")},
    {COMMAND, WITH_RESULT, "loan_result", ANSWER_LOAN("loan_result", "$R", "result")},
    {COMMAND, 0, "finish",
     ANSWER("finish", ", ridl_status outcome$r[, $R *result|]", ", outcome, $r[result|NULL]")},
    {CALL, 0, "fail", ANSWER("fail", ", const char *reason", ", reason")},
    {0},
};
