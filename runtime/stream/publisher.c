#include "runtime/node/outlet.h"
#include "transport/os/cpu.h"

#include <ridl/stream.h>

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

static ridl_status prepare(struct endpoint *endpoint)
{
    ridl_publisher *publisher = (ridl_publisher *)endpoint;
    const ridl_publisher_options *options = &publisher->options;
    struct lane_config config = {
        .channel = endpoint->channel,
        .depth = options->depth,
        .max_depth = LANE_MAX_DEPTH,
        .history = options->history,
        .max_loans = options->max_loans,
        .max_readers = options->max_readers,
        .max_size = options->max_size,
        .fixed = publisher->is_fixed,
    };
    endpoint->writer_role = RIDL_ROLE_OUTPUT;
    ridl_status status =
        outlet_open(&publisher->outlet, endpoint, endpoint->contract->types[endpoint->writer_role],
                    options->alignment, config);
    endpoint->writer = publisher->outlet.writer;
    return status;
}

static void close_publisher(struct endpoint *endpoint)
{
    outlet_close(&((ridl_publisher *)endpoint)->outlet);
}

static const struct endpoint_ops ops = {
    .name = "publisher", .prepare = prepare, .close = close_publisher};

static ridl_status settle_options(ridl_publisher *publisher, ridl_publisher_options options)
{
    publisher->is_fixed = options.max_size && options.max_readers;
    options.max_loans = options.max_loans ? options.max_loans : OUTLET_DEFAULT_LOANS;
    options.max_readers = options.max_readers ? options.max_readers : LANE_MAX_READERS;
    options.alignment = options.alignment ? options.alignment : MESSAGE_BULK_ALIGNMENT;
    options.timeout = options.timeout ? options.timeout : DEFAULT_TIMEOUT;
    publisher->options = options;
    if (__builtin_popcount(options.alignment) != 1 || options.alignment < MESSAGE_BULK_ALIGNMENT)
        return fail(RIDL_INVALID, "the option alignment is %u, not a power of two from 64 up",
                    options.alignment);
    bool refused = option_check("depth", options.depth, LANE_MAX_DEPTH) ||
                   option_check("history", options.history, LANE_MAX_DEPTH) ||
                   option_check("max_loans", options.max_loans, OUTLET_MAX_LOANS) ||
                   option_check("max_readers", options.max_readers, LANE_MAX_READERS) ||
                   option_check("alignment", options.alignment, LARGEST_ALIGNMENT);
    return refused ? RIDL_LIMIT : RIDL_OK;
}

ridl_status ridl_provide_publisher(ridl_node *node, const ridl_contract *contract,
                                   const ridl_publisher_options *options, ridl_publisher **result)
{
    if (!result)
        return fail(RIDL_INVALID, "the place for the publisher is NULL");
    *result = NULL;
    ridl_publisher_options given = options ? *options : (ridl_publisher_options){0};
    struct endpoint_request request = {node, contract,        RIDL_OUTPUT_STREAM, true,
                                       NULL, given.transport, given.wait};
    struct endpoint *endpoint;
    ridl_status status = endpoint_create(&ops, &request, sizeof **result, &endpoint);
    if (status != RIDL_OK)
        return status;
    status = settle_options((ridl_publisher *)endpoint, given);
    if (status == RIDL_OK)
        status = endpoint_open(endpoint);
    if (status == RIDL_OK)
        *result = (ridl_publisher *)endpoint;
    else
        ridl_close(endpoint);
    return status;
}

ridl_status ridl_loan(ridl_publisher *publisher, size_t room, void **message)
{
    *message = NULL;
    if (UNLIKELY(!endpoint_is_usable((void *)publisher, &ops)))
        return endpoint_fail_unusable((void *)publisher, &ops);
    return outlet_loan(&publisher->outlet, room, message);
}

static ridl_status attempt_publish(void *context, unsigned spins)
{
    ridl_publisher *publisher = context;
    struct lane_writer *writer = publisher->outlet.writer;
    for (unsigned i = 0; spins && i < PAUSES_BETWEEN_LOOKS; i++)
        cpu_relax();
    ridl_status status =
        writer->ops->publish(writer, publisher->sending.token, publisher->sending.size);
    return status == RIDL_FULL ? RIDL_TIMEOUT : status;
}

static void arm_publish(void *context)
{
    struct lane_writer *writer = ((ridl_publisher *)context)->outlet.writer;
    writer->ops->arm(writer);
}

static ridl_status publish_when_there_is_room(ridl_publisher *publisher, struct sealed sealed)
{
    static const struct awaited room = {attempt_publish, arm_publish};
    publisher->sending = sealed;
    ridl_status status =
        waiter_await(&publisher->endpoint.waiter, &room, publisher, publisher->options.timeout);
    if (status == RIDL_OK)
        return RIDL_OK;
    publisher->outlet.writer->ops->discard(publisher->outlet.writer, sealed.token);
    if (status != RIDL_TIMEOUT)
        return status;
    return fail(RIDL_FULL, "the queue of a lossless reader of %s is full; the sample was not sent",
                publisher->endpoint.contract->id);
}

ridl_status ridl_publish(ridl_publisher *publisher, void *message)
{
    if (UNLIKELY(!endpoint_is_usable((void *)publisher, &ops)))
        return endpoint_fail_unusable((void *)publisher, &ops);
    struct sealed sealed;
    ridl_status status = outlet_seal(&publisher->outlet, message, &sealed);
    if (UNLIKELY(status != RIDL_OK))
        return status;
    struct lane_writer *writer = publisher->outlet.writer;
    if (UNLIKELY(writer->ops->publish(writer, sealed.token, sealed.size) != RIDL_OK))
        return publish_when_there_is_room(publisher, sealed);
    return RIDL_OK;
}

ridl_status ridl_discard(ridl_publisher *publisher, void *message)
{
    if (!endpoint_is_usable((void *)publisher, &ops))
        return endpoint_fail_unusable((void *)publisher, &ops);
    return outlet_discard(&publisher->outlet, message);
}
