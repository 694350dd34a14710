/* A loan's beginning and end. The caller has entered the endpoint, or holds the loan. */
#include "tools/python/extension/extension.h"

enum {
    ROOM_STEP = 256 /* so that like messages ask for like loans, which the library has ready */
};

static unsigned manner_for(const Endpoint *endpoint)
{
    return endpoint->end == END_SERVER ? THREAD_SAFE : QUICK;
}

static ridl_status run_loan(Endpoint *endpoint, struct task *task)
{
    if (endpoint->end == END_CLIENT)
        return ridl_loan_request(endpoint->handle, task->count, &task->loan);
    if (endpoint->end != END_SERVER)
        return ridl_loan(endpoint->handle, task->count, &task->loan);
    bool is_progress = *(ridl_role *)task->details == RIDL_ROLE_OUTPUT;
    return (is_progress ? ridl_loan_progress : ridl_loan_result)(endpoint->handle, task->call,
                                                                 task->count, &task->loan);
}

Sample *loan_new(Endpoint *endpoint, Sample *request, ridl_role role, size_t room)
{
    if (endpoint->max_loans && is_at_limit(&endpoint->loans, endpoint->max_loans))
        return raise_named("Limit",
                           "all %u loans of %s are in use: one lasts until it and its "
                           "arrays are gone. Copy those that you keep, or raise max_loans",
                           endpoint->max_loans, endpoint->contract->contract->id);
    /* The library replaces a call's loan with its next. */
    if (request && request->answers[role] && !loan_discard(request->answers[role]))
        return NULL;
    struct task task = {run_loan, .call = request ? request->call : 0, .count = room,
                        .details = &role};
    /* A larger loan than before may wait for memory. */
    bool grows = room > endpoint->last_room && !request;
    endpoint->last_room = grows ? room : endpoint->last_room;
    ridl_status status = endpoint_run(endpoint, &task, grows ? BLOCKS : manner_for(endpoint));
    if (status != RIDL_OK)
        return raise_status(status);
    Sample *loan =
        sample_new(SAMPLE_LOAN, endpoint, endpoint->contract->types[role], task.loan, task.call);
    if (loan)
        loan->room = room;
    if (loan && request) {
        loan->request = (Sample *)Py_NewRef(request);
        request->answers[role] = loan;
    }
    return loan;
}

static bool fill(struct filling *filling, Type *type, PyObject *source, PyObject *fields)
{
    char *at = filling->sample ? filling->sample->memory : (char *)filling;
    return (source == Py_None || assign_message(filling, type, at, source)) &&
           (fields == Py_None || assign_message(filling, type, at, fields));
}

static bool fill_loan(Sample *loan, PyObject *source, PyObject *fields)
{
    loan->busy++;
    bool is_filled = fill(&(struct filling){.sample = loan}, loan->type, source, fields);
    loan->busy--;
    return is_filled;
}

static Sample *given_loan(Endpoint *endpoint, Sample *request, ridl_role role, PyObject *source)
{
    const Message *message = Py_IS_TYPE(source, &message_class) ? (Message *)source : NULL;
    Sample *sample = message && is_whole(message) ? message->sample : NULL;
    bool is_ours = sample && sample->state == SAMPLE_LOAN && sample->endpoint == endpoint &&
                   (!request || request->answers[role] == sample);
    return is_ours ? sample : NULL;
}

Sample *loan_for(Endpoint *endpoint, Sample *request, ridl_role role, PyObject *source,
                 PyObject *fields)
{
    Sample *loan = given_loan(endpoint, request, role, source);
    if (loan)
        return fill_loan(loan, Py_None, fields) ? (Sample *)Py_NewRef(loan) : NULL;
    Type *type = endpoint->contract ? endpoint->contract->types[role] : NULL;
    if (!type)
        return raise_named("Invalid", "the contract has no such message to send");
    struct filling counting = {0};
    if (!fill(&counting, type, source, fields))
        return NULL;
    /* The count leaves out the default strings of a sequence's items, hence the further tries. */
    for (size_t room = counting.room / ROOM_STEP * ROOM_STEP;; room = 2 * room + ROOM_STEP) {
        if (!(loan = loan_new(endpoint, request, role, room)) || fill_loan(loan, source, fields))
            return loan;
        Py_DECREF(loan);
        if (!is_raised("NoRoom"))
            return NULL;
        PyErr_Clear();
    }
}

static ridl_status run_pin(Endpoint *endpoint, struct task *task)
{
    return ridl_pin_loan(endpoint->handle, task->call, task->count, task->may_change, &task->loan,
                         task->details);
}

void loan_leave_call(const Sample *loan)
{
    for (size_t role = 0; loan->request && role < RIDL_ROLE_COUNT; role++)
        if (loan->request->answers[role] == loan)
            loan->request->answers[role] = NULL;
}

/* On a server, no Python code runs here after the check of its views. */
static void *end(Sample *loan, bool is_sent)
{
    if (!sample_writable(loan))
        return NULL;
    if (loan->state != SAMPLE_LOAN)
        return raise_named("Invalid", "this %s is not a loan", loan->type->type->name);
    loan->busy++;
    bool may_change = false;
    bool is_clear = !is_sent || !loan->arrays || arrays_check_views(loan, &may_change);
    if (--loan->busy && is_clear)
        return raise_named("Invalid", "this loan is being written to by another call");
    if (!is_clear)
        return NULL;

    struct task task = {run_pin,
                        .call = loan->call,
                        .count = loan->room,
                        .loan = loan->memory,
                        .details = &loan->pin,
                        .may_change = may_change};
    loan->state = arrays_freeze(loan) ? SAMPLE_PINNED : SAMPLE_OVER;
    ridl_status status = loan->state == SAMPLE_PINNED
                             ? endpoint_run(loan->endpoint, &task, manner_for(loan->endpoint))
                             : RIDL_OK;
    if (status != RIDL_OK) {
        loan->state = SAMPLE_LOAN;
        return raise_status(status);
    }
    loan_leave_call(loan);
    return task.loan;
}

void *loan_seal(Sample *loan)
{
    return end(loan, true);
}

void loan_sent(Sample *loan)
{
    if (loan->state == SAMPLE_OVER)
        sample_let_go(loan);
}

static ridl_status run_discard(Endpoint *endpoint, struct task *task)
{
    return endpoint->end == END_CLIENT ? ridl_discard_request(endpoint->handle, task->loan)
                                       : ridl_discard(endpoint->handle, task->loan);
}

/* A server's ends with its call, or with the next. */
static ridl_status discard(Endpoint *endpoint, void *memory)
{
    return endpoint->end == END_SERVER
               ? RIDL_OK
               : endpoint_run(endpoint, &(struct task){run_discard, .loan = memory}, QUICK);
}

bool loan_discard(Sample *loan)
{
    void *memory = end(loan, false);
    if (!memory)
        return false;
    ridl_status status = discard(loan->endpoint, memory);
    bool is_discarded = status == RIDL_OK || raise_status(status);
    loan_sent(loan);
    return is_discarded;
}

void loan_give_back(Sample *loan)
{
    discard(loan->endpoint, loan->memory);
}
