/* ridl with a user's own contract, through the untyped calls. Such a message may have no field for
 * its number, so its place is the sample's sequence, or the count of calls. */
#include "bench/subjects/contract.h"
#include "bench/subjects/ridl_common.h"

static bool flows_out(void)
{
    return chosen_contract->kind == RIDL_OUTPUT_STREAM;
}

static ridl_role stream_role(void)
{
    return flows_out() ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT;
}

static void send_sample(struct writer *writer, uint64_t number)
{
    void *message;
    require(ridl_loan(writer->port, contract_room(stream_role()), &message));
    contract_write(stream_role(), message, place_of(number));
    require(ridl_publish(writer->port, message));
}

static uint64_t receive_sample(struct reader *reader)
{
    const void *message;
    require(ridl_take(reader->port, RIDL_FOREVER, &message));
    uint64_t place = ridl_info(reader->port, message).sequence;
    contract_check(stream_role(), message, place);
    require(ridl_release(reader->port, message));
    return number_of(place, false);
}

void open_dynamic_writer(struct writer *writer, const ridl_publisher_options *options)
{
    const struct stream *stream = writer->stream;
    ridl_node *node = open_node(stream, flows_out() ? "" : ".writer");
    ridl_publisher *port = NULL;
    require_available(
        flows_out() ? ridl_provide_publisher(node, chosen_contract, options, &port)
                    : ridl_connect_publisher(node, chosen_contract, stream->name, options, &port));
    *writer = (struct writer){.send = send_sample, .port = port, .stream = stream};
}

void open_dynamic_reader(struct reader *reader, const ridl_subscriber_options *options,
                         const char *suffix)
{
    const struct stream *stream = reader->stream;
    ridl_node *node = open_node(stream, flows_out() ? suffix : "");
    ridl_subscriber *port = NULL;
    require_available(
        flows_out() ? ridl_connect_subscriber(node, chosen_contract, stream->name, options, &port)
                    : ridl_provide_subscriber(node, chosen_contract, options, &port));
    reader->port = port;
    reader->receive = receive_sample;
}

static void call(struct writer *client, uint64_t number)
{
    uint64_t place = place_of(number);
    void *request = NULL;
    if (chosen_contract->types[RIDL_ROLE_INPUT])
        require(ridl_loan_request(client->port, contract_room(RIDL_ROLE_INPUT), &request));
    contract_write(RIDL_ROLE_INPUT, request, place);
    ridl_call sent;
    require(ridl_send_request(client->port, request, CALL_TIMEOUT, CALL_TIMEOUT, &sent));
    ridl_update update;
    do {
        require(ridl_next_update(client->port, sent, CALL_TIMEOUT, &update));
        require_success(&update);
        if (update.stage != RIDL_ACCEPTED)
            contract_check(update.stage == RIDL_DONE ? RIDL_ROLE_RESULT : RIDL_ROLE_OUTPUT,
                           update.message, place);
        require(ridl_release_reply(client->port, update.message));
    } while (update.stage != RIDL_DONE);
}

static void send_progress(ridl_server *server, ridl_call taken, uint64_t place)
{
    void *progress;
    require(ridl_loan_progress(server, taken, contract_room(RIDL_ROLE_OUTPUT), &progress));
    contract_write(RIDL_ROLE_OUTPUT, progress, place);
    require(ridl_send_progress(server, taken, progress));
}

/* A process serves one stream for each wait. */
static uint64_t serve(struct reader *server)
{
    static uint64_t served[WAIT_AUTO + 1];
    uint64_t place = ++served[server->stream->wait];
    ridl_call taken;
    const void *request = NULL;
    require(ridl_take_request(server->port, RIDL_FOREVER, &taken, &request));
    contract_check(RIDL_ROLE_INPUT, request, place);
    if (chosen_contract->kind == RIDL_COMMAND)
        require(ridl_accept(server->port, taken));
    if (chosen_contract->types[RIDL_ROLE_OUTPUT])
        send_progress(server->port, taken, place);
    void *result = NULL;
    if (chosen_contract->types[RIDL_ROLE_RESULT])
        require(ridl_loan_result(server->port, taken, contract_room(RIDL_ROLE_RESULT), &result));
    contract_write(RIDL_ROLE_RESULT, result, place);
    require(ridl_finish(server->port, taken, RIDL_OK, result));
    return number_of(place, false);
}

void open_dynamic_server(struct reader *server, ridl_node *node, const ridl_server_options *options)
{
    ridl_server *port = NULL;
    require_available(ridl_provide_server(node, chosen_contract, options, &port));
    server->port = port;
    server->receive = serve;
}

void open_dynamic_client(struct writer *client, ridl_node *node, const ridl_client_options *options)
{
    ridl_client *port = NULL;
    require_available(
        ridl_connect_client(node, chosen_contract, client->stream->name, options, &port));
    *client = (struct writer){.send = call, .port = port, .stream = client->stream};
}
