#include "tools/ridl/talk/request.h"

#include "tools/ridl/subcommand.h"

#include <inttypes.h>
#include <stdlib.h>

const struct argp_child request_children[] = {
    {.argp = &input_grammar}, {.argp = &printer_grammar}, {0}};

error_t parse_request_option(int key, char *argument, struct argp_state *state)
{
    struct requests *requests = state->input;
    (void)argument;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = &requests->input;
    state->child_inputs[1] = &requests->printer;
    return 0;
}

/* Whether there is still an outcome to wait for. */
static bool cancel(ridl_client *client, ridl_call call)
{
    const ridl_contract *contract = ridl_contract_of(client);
    if (contract->kind == RIDL_QUERY)
        return false;
    bool asked = ridl_cancel(client, call) == RIDL_OK;
    if (asked)
        say("cancelling; Ctrl-C again leaves without the outcome");
    else
        say("%s cannot be cancelled, so the goal may run on", contract->id);
    return asked;
}

static bool follow_call(struct requests *requests, ridl_client *client, ridl_call call)
{
    const ridl_contract *contract = ridl_contract_of(client);
    for (bool cancelled = false;;) {
        if (should_stop() && !cancelled && !(cancelled = cancel(client, call)))
            return false;
        ridl_update update;
        ridl_status status = ridl_next_update(client, call, STOP_INTERVAL, &update);
        if (status == RIDL_TIMEOUT)
            continue;
        if (status != RIDL_OK)
            return !complain_of_ridl();
        if (update.lost)
            say("fell behind, and missed %" PRIu64 " reports of progress", update.lost);
        ridl_role role = update.stage == RIDL_DONE ? RIDL_ROLE_RESULT : RIDL_ROLE_OUTPUT;
        requests->show(&requests->printer, &update, update.message ? contract->types[role] : NULL);
        if (!printer_flush(&requests->printer))
            return false;
        if (update.outcome != RIDL_OK)
            say("%s%s%s", outcome_name(update.outcome), *update.reason ? ": " : "", update.reason);
        ridl_release_reply(client, update.message);
        if (update.stage == RIDL_DONE)
            return update.outcome == RIDL_OK;
    }
}

static bool send_one(struct requests *requests, ridl_client *client, size_t room)
{
    struct input *input = &requests->input;
    void *request = NULL;
    ridl_call call;
    if (!await_peers(client, 1, deadline_in(input->timeout), input->channel.node)) {
        if (!should_stop())
            explain_no_link(input->node, input->address, &input->channel);
        return false;
    }
    if (input->reader && ridl_loan_request(client, room, &request) != RIDL_OK)
        return !complain_of_ridl();
    if (request && !input_fill(input, request))
        return false;
    if (ridl_send_request(client, request, input->timeout, requests->time_limit, &call) != RIDL_OK)
        return !complain_of_ridl();
    return follow_call(requests, client, call);
}

int run_requests(struct requests *requests, ridl_kind kind)
{
    struct input *input = &requests->input;
    ridl_client *client = NULL;
    if (input_open(input, KIND_BIT(kind)) &&
        ridl_connect_client(input->node, input->channel.contract, input->channel.node, NULL,
                            &client) != RIDL_OK)
        input->failed = complain_of_ridl();
    for (size_t room; input_next(input, &room);) {
        if (input->count > 1 && kind == RIDL_QUERY)
            print_separator(&requests->printer);
        input->failed = !send_one(requests, client, room);
    }
    input->failed |= input->count == 0;
    free(requests->printer.text.data);
    return input_close(input);
}
