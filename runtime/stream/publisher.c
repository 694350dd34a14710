#include "runtime/node/outlet.h"
#include "transport/os/clock.h"
#include "transport/os/cpu.h"

#include <ridl/binding.h>
#include <ridl/stream.h>

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DEFAULT_TIMEOUT RIDL_MS(1000)
/* Each look at a lossless reader's cursor takes the line from it, so looks are spaced out. */
enum {
    PAUSES_BETWEEN_LOOKS = 32,
    LARGEST_ALIGNMENT = 4096
};

struct ridl_publisher {
    struct endpoint endpoint;
    struct outlet outlet;
    ridl_publisher_options options; /* with the defaults filled in */
    bool is_fixed;
    struct sealed sending;
};

static bool has_unbounded_sequence(const ridl_type *type)
{
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count; field++)
        if ((field->shape == RIDL_SHAPE_SEQUENCE && !field->length) ||
            (field->type && field->type->flags & RIDL_TYPE_HAS_HANDLES &&
             has_unbounded_sequence(field->type)))
            return true;
    return false;
}

static ridl_status prepare(struct endpoint *endpoint)
{
    ridl_publisher *publisher = (ridl_publisher *)endpoint;
    const ridl_publisher_options *options = &publisher->options;
    struct lane_config config = {
        .depth = options->depth,
        .max_depth = LANE_MAX_DEPTH,
        .history = options->history,
        .max_loans = options->max_loans,
        .max_readers = options->max_readers,
        .max_size = options->max_size,
        .fixed = publisher->is_fixed,
        .bulky = !options->max_size &&
                 has_unbounded_sequence(endpoint->contract->types[endpoint->writer_role]),
        .needs_reader = !endpoint->provides,
        .sleeps = options->timeout > 0 && endpoint->waiter.mode != RIDL_WAIT_SPIN,
    };
    struct outlet_shape shape = {endpoint->writer_role, .alignment = options->alignment};
    ridl_status status = outlet_open(&publisher->outlet, endpoint, shape, config);
    endpoint->writer = publisher->outlet.writer;
    endpoint->outlet = &publisher->outlet;
    return status;
}

static void close_publisher(struct endpoint *endpoint)
{
    outlet_close(&((ridl_publisher *)endpoint)->outlet);
}

static ridl_status read_history(const ridl_contract *contract, uint32_t *history)
{
    const ridl_annotation *annotation = NULL; /* on the interface or on its field */
    for (uint32_t i = 0; i < contract->annotation_count; i++)
        if (strcmp(contract->annotations[i].key, "history") == 0)
            annotation = &contract->annotations[i];
    if (!annotation)
        return RIDL_OK;
    const char *text = annotation->value ? annotation->value : "";
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (end == text || *end || value > LANE_MAX_DEPTH)
        return fail(RIDL_INVALID, "@history of %s must be a count up to %d", contract->id,
                    LANE_MAX_DEPTH);
    *history = (uint32_t)value;
    return RIDL_OK;
}

static ridl_status configure(struct endpoint *endpoint, const void *given)
{
    ridl_publisher *publisher = (ridl_publisher *)endpoint;
    ridl_publisher_options options = *(const ridl_publisher_options *)given;
    endpoint->writer_role = endpoint->provides ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT;
    if (!endpoint->provides && options.history)
        return fail(RIDL_INVALID, "an input stream has no history: nothing is delivered late");
    if (endpoint->provides && !options.history &&
        read_history(endpoint->contract, &options.history))
        return RIDL_INVALID;
    if (endpoint->provides && !options.timeout)
        options.timeout = DEFAULT_TIMEOUT;
    endpoint->history = options.history;
    endpoint->makes_lossless = options.lossless;
    publisher->is_fixed = options.max_size && options.max_readers;
    options.max_loans = or_default(options.max_loans, OUTLET_DEFAULT_LOANS);
    options.max_readers = or_default(options.max_readers, LANE_MAX_READERS);
    options.alignment = or_default(options.alignment, MESSAGE_BULK_ALIGNMENT);
    publisher->options = options;
    if (__builtin_popcount(options.alignment) != 1 || options.alignment < MESSAGE_BULK_ALIGNMENT)
        return fail(RIDL_INVALID, "the option alignment is %u, not a power of two from 64 up",
                    options.alignment);
    bool refused = option_check("depth", options.depth, LANE_MAX_DEPTH) ||
                   option_check("history", options.history, LANE_MAX_DEPTH) ||
                   option_check("max_loans", options.max_loans, OUTLET_MAX_LOANS) ||
                   option_check("max_readers", options.max_readers, LANE_MAX_READERS) ||
                   option_check("alignment", options.alignment, LARGEST_ALIGNMENT);
    struct lane_limits asked = {options.depth, options.history, .loans = options.max_loans};
    return refused ? RIDL_LIMIT : transport_check_limits(endpoint->transport, asked);
}

static const struct endpoint_ops ops = {.name = "publisher",
                                        .size = sizeof(ridl_publisher),
                                        .configure = configure,
                                        .prepare = prepare,
                                        .close = close_publisher};

static ridl_status open_publisher(struct endpoint_request request,
                                  const ridl_publisher_options *options, ridl_publisher **result)
{
    ridl_publisher_options given = options ? *options : (ridl_publisher_options){0};
    request.transport = given.transport;
    request.wait = given.wait;
    request.options = &given;
    return endpoint_make(&ops, &request, result);
}

ridl_status ridl_provide_publisher(ridl_node *node, const ridl_contract *contract,
                                   const ridl_publisher_options *options,
                                   ridl_publisher **publisher)
{
    struct endpoint_request request = {node, contract, 1 << RIDL_OUTPUT_STREAM, .provides = true};
    return open_publisher(request, options, publisher);
}

ridl_status ridl_connect_publisher(ridl_node *node, const ridl_contract *contract,
                                   const char *provider, const ridl_publisher_options *options,
                                   ridl_publisher **publisher)
{
    struct endpoint_request request = {node, contract, 1 << RIDL_INPUT_STREAM,
                                       .provider = provider};
    return open_publisher(request, options, publisher);
}

HOT SENDING ridl_status ridl_loan(ridl_publisher *publisher, size_t room, void **message)
{
    if (!message)
        return fail_no_place("message");
    *message = NULL;
    if (UNLIKELY(!endpoint_is_usable((void *)publisher, &ops)))
        return endpoint_fail_unusable((void *)publisher, &ops);
    return outlet_loan(&publisher->outlet, room, message);
}

/* What is sent to an input stream while nobody reads it must fail, not vanish. */
static bool lacks_provider(const ridl_publisher *publisher)
{
    return !publisher->endpoint.provides && publisher->endpoint.peers == 0;
}

static ridl_status fail_without_provider(ridl_publisher *publisher)
{
    control_lock();
    ridl_status status = refusal_report(&publisher->endpoint.refusal);
    control_unlock();
    return status != RIDL_OK ? status
                             : endpoint_fail_unlinked(&publisher->endpoint, RIDL_NO_PROVIDER);
}

static ridl_status attempt_publish(void *context, unsigned spins)
{
    ridl_publisher *publisher = context;
    for (unsigned i = 0; spins && i < PAUSES_BETWEEN_LOOKS; i++)
        cpu_relax();
    if (lacks_provider(publisher))
        return fail_without_provider(publisher);
    ridl_status status = outlet_try_send(&publisher->outlet, &publisher->sending);
    return status == RIDL_FULL ? RIDL_TIMEOUT : status;
}

static int64_t arm_publish(void *context)
{
    struct lane_writer *writer = ((ridl_publisher *)context)->outlet.writer;
    writer->ops->arm(writer);
    return RIDL_FOREVER;
}

/* Unless it `is_last`, a try that times out leaves the sample for the next. */
RARE static ridl_status publish_when_possible(ridl_publisher *publisher, struct sealed sealed,
                                              int64_t timeout, bool is_last)
{
    static const struct awaited room = {attempt_publish, arm_publish, NULL};
    publisher->sending = sealed;
    ridl_status status = waiter_await(&publisher->endpoint.waiter, &room, publisher, timeout);
    if (status == RIDL_OK || (status == RIDL_TIMEOUT && !is_last))
        return status;
    outlet_drop(&publisher->outlet, &sealed);
    if (status != RIDL_TIMEOUT)
        return status;
    return fail(RIDL_FULL, "the queue of a lossless reader of %s is full; the sample was not sent",
                publisher->endpoint.contract->id);
}

static ridl_status count_if_sent(ridl_publisher *publisher, size_t size, ridl_status status)
{
    if (status == RIDL_OK)
        flow_add(&publisher->endpoint.flow, size - sizeof(struct message_prefix));
    return status;
}

/* With `sending` it does not wait. */
__attribute__((always_inline)) static inline ridl_status
publish(ridl_publisher *publisher, void *message, ridl_sending *sending)
{
    if (UNLIKELY(!endpoint_is_usable((void *)publisher, &ops)))
        return endpoint_fail_unusable((void *)publisher, &ops);
    struct sealed sealed;
    ridl_status status = outlet_seal(&publisher->outlet, message, &sealed);
    if (UNLIKELY(status != RIDL_OK))
        return status;
    if (UNLIKELY(lacks_provider(publisher) ||
                 outlet_try_send(&publisher->outlet, &sealed) != RIDL_OK)) {
        int64_t timeout = MAX(publisher->options.timeout, 0);
        if (sending)
            *sending = (ridl_sending){sealed.token, sealed.size, time_after(clock_now(), timeout)};
        status =
            publish_when_possible(publisher, sealed, sending ? 0 : timeout, !sending || !timeout);
    }
    return count_if_sent(publisher, sealed.size, status);
}

HOT SENDING ridl_status ridl_publish(ridl_publisher *publisher, void *message)
{
    return publish(publisher, message, NULL);
}

ridl_status ridl_begin_publish(ridl_publisher *publisher, void *message, ridl_sending *sending)
{
    return sending ? publish(publisher, message, sending) : fail_no_place("sending");
}

ridl_status ridl_continue_publish(ridl_publisher *publisher, const ridl_sending *sending,
                                  int64_t slice)
{
    if (!endpoint_is_usable((void *)publisher, &ops))
        return endpoint_fail_unusable((void *)publisher, &ops);
    int64_t left = sending->deadline - clock_now();
    struct sealed sealed = {.token = sending->token, .size = sending->size};
    return count_if_sent(publisher, sealed.size,
                         publish_when_possible(publisher, sealed, MIN(slice, left), left <= slice));
}

void ridl_abandon_publish(ridl_publisher *publisher, const ridl_sending *sending)
{
    if (endpoint_is_usable((void *)publisher, &ops))
        outlet_drop(&publisher->outlet, &(struct sealed){.token = sending->token});
}

ridl_status ridl_discard(ridl_publisher *publisher, void *message)
{
    if (!endpoint_is_usable((void *)publisher, &ops))
        return endpoint_fail_unusable((void *)publisher, &ops);
    return outlet_discard(&publisher->outlet, message);
}
