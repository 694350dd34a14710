/* Both ends of queries and commands. */
#include "tools/python/extension/extension.h"

static ridl_status run_send(Endpoint *self, struct task *task)
{
    return ridl_send_request(self->handle, task->loan, task->timeout, *(int64_t *)task->details,
                             &task->call);
}

static PyObject *send_request(Endpoint *self, struct task *task, PyObject *source, PyObject *fields)
{
    /* Now, so that no goal runs whose result could not be read. */
    if (is_at_limit(&self->holds, self->max_holds))
        return raise_too_many_holds(self);
    Sample *loan = NULL;
    if (self->contract->types[RIDL_ROLE_INPUT] || source != Py_None || fields != Py_None) {
        loan = loan_for(self, NULL, RIDL_ROLE_INPUT, source, fields);
        if (!loan || !(task->loan = loan_seal(loan))) {
            Py_XDECREF(loan);
            return NULL;
        }
    }
    ridl_status status = endpoint_run(self, task, QUICK);
    PyObject *call =
        status == RIDL_OK ? PyLong_FromUnsignedLongLong(task->call) : raise_status(status);
    if (loan)
        loan_sent(loan);
    Py_XDECREF(loan);
    return call;
}

static bool enter_client(Endpoint *self)
{
    return (self->end == END_CLIENT || raise_named("Invalid", "this is not a client")) &&
           endpoint_enter(self);
}

PyObject *endpoint_send(Endpoint *self, PyObject *arguments)
{
    PyObject *source, *fields;
    int64_t time_limit;
    struct task task = {run_send, .details = &time_limit};
    if (!PyArg_ParseTuple(arguments, "OOO&O&", &source, &fields, to_nanoseconds, &task.timeout,
                          to_nanoseconds, &time_limit) ||
        !enter_client(self))
        return NULL;
    PyObject *call = send_request(self, &task, source, fields);
    endpoint_leave(self);
    return call;
}

/* The reason is copied, since another thread's update may replace it. */
struct news {
    ridl_update update;
    char reason[1024];
};

static ridl_status run_update(Endpoint *self, struct task *task)
{
    struct news *news = task->details;
    ridl_status status = ridl_next_update(self->handle, task->call, task->timeout, &news->update);
    *news->reason = '\0';
    strncat(news->reason, news->update.reason, sizeof news->reason - 1);
    return status;
}

static PyObject *next_update(Endpoint *self, ridl_call call, int64_t timeout)
{
    if (is_at_limit(&self->holds, self->max_holds))
        return raise_too_many_holds(self);
    struct news news;
    struct task task = {run_update, .call = call, .details = &news};
    ridl_status status = endpoint_wait(self, &task, QUICK, timeout);
    if (status != RIDL_OK)
        return status == RIDL_TIMEOUT ? Py_NewRef(Py_None) : raise_status(status);
    const ridl_update *update = &news.update;
    Type *type =
        self->contract->types[update->stage == RIDL_DONE ? RIDL_ROLE_RESULT : RIDL_ROLE_OUTPUT];
    PyObject *message = update->message
                            ? message_of(sample_new(SAMPLE_HELD, self, type, update->message, 0))
                            : Py_NewRef(Py_None);
    return message
               ? Py_BuildValue("iNKsN", update->stage, message, (unsigned long long)update->lost,
                               ridl_status_name(update->outcome), text_of(news.reason))
               : NULL;
}

/* (call, timeout). None if no update came. */
PyObject *endpoint_update(Endpoint *self, PyObject *arguments)
{
    unsigned long long call;
    int64_t timeout;
    if (!PyArg_ParseTuple(arguments, "KO&", &call, to_nanoseconds, &timeout) || !enter_client(self))
        return NULL;
    PyObject *update = next_update(self, call, timeout);
    endpoint_leave(self);
    return update;
}

static ridl_status run_cancel(Endpoint *self, struct task *task)
{
    return ridl_cancel(self->handle, task->call);
}

PyObject *endpoint_cancel(Endpoint *self, PyObject *call)
{
    struct task task = {run_cancel, .call = PyLong_AsUnsignedLongLong(call)};
    if (PyErr_Occurred() || !enter_client(self))
        return NULL;
    PyObject *result = none_unless_failed(endpoint_run(self, &task, QUICK));
    endpoint_leave(self);
    return result;
}

/* A request's methods. Its hold keeps the server's handle, whose calls here are thread-safe. */

static bool is_request(const Sample *self)
{
    return (self->state == SAMPLE_HELD && self->endpoint->end == END_SERVER) ||
           raise_named("Invalid", "this is not a request");
}

static bool can_answer(const Sample *self)
{
    if (!is_request(self) || !endpoint_enter(self->endpoint))
        return false;
    endpoint_leave(self->endpoint);
    return true;
}

/* Before anything that may end the call, and its loans with it. */
static bool end_loans(const Sample *self)
{
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        if (self->answers[role] && !loan_discard(self->answers[role]))
            return false;
    return can_answer(self);
}

static PyObject *ended(Sample *self, ridl_status status)
{
    self->is_answered |= status == RIDL_OK;
    return none_unless_failed(status);
}

static PyObject *request_message(Sample *self, PyObject *unused)
{
    (void)unused;
    if (!is_request(self))
        return NULL;
    return self->memory ? message_of((Sample *)Py_NewRef(self)) : Py_NewRef(Py_None);
}

static PyObject *request_state(Sample *self, PyObject *unused)
{
    (void)unused;
    if (!is_request(self))
        return NULL;
    ridl_call_state state = endpoint_is_open(self->endpoint) && !self->is_answered
                                ? ridl_state(self->endpoint->handle, self->call)
                                : (ridl_call_state){.client = ""};
    return Py_BuildValue("NNNLs", PyBool_FromLong(state.is_open),
                         PyBool_FromLong(state.cancel_asked), PyBool_FromLong(state.abandoned),
                         (long long)state.deadline, state.client);
}

static PyObject *request_accept(Sample *self, PyObject *unused)
{
    (void)unused;
    if (!end_loans(self))
        return NULL;
    return none_unless_failed(ridl_accept(self->endpoint->handle, self->call));
}

/* (reason, is_rejected) */
static PyObject *request_refuse(Sample *self, PyObject *arguments)
{
    const char *reason;
    int is_rejected;
    if (!PyArg_ParseTuple(arguments, "yp", &reason, &is_rejected) || !end_loans(self))
        return NULL;
    return ended(
        self, (is_rejected ? ridl_reject : ridl_fail)(self->endpoint->handle, self->call, reason));
}

/* (room, is_progress) */
static PyObject *request_loan(Sample *self, PyObject *arguments)
{
    size_t room;
    int is_progress;
    if (!PyArg_ParseTuple(arguments, "O&p", to_size, &room, &is_progress) || !can_answer(self))
        return NULL;
    return message_of(
        loan_new(self->endpoint, self, is_progress ? RIDL_ROLE_OUTPUT : RIDL_ROLE_RESULT, room));
}

/* With RIDL_ROLE_OUTPUT it is progress, and has no outcome. */
static PyObject *answer(Sample *self, ridl_role role, ridl_status outcome, PyObject *source,
                        PyObject *fields)
{
    Sample *loan = loan_for(self->endpoint, self, role, source, fields);
    void *memory = loan ? loan_seal(loan) : NULL, *server = self->endpoint->handle;
    PyObject *result = NULL;
    if (memory && role == RIDL_ROLE_OUTPUT && can_answer(self))
        result = none_unless_failed(ridl_send_progress(server, self->call, memory));
    else if (memory && role == RIDL_ROLE_RESULT && end_loans(self))
        result = ended(self, ridl_finish(server, self->call, outcome, memory));
    if (memory)
        loan_sent(loan);
    Py_XDECREF(loan);
    return result;
}

/* (source, fields) */
static PyObject *request_progress(Sample *self, PyObject *const *arguments, Py_ssize_t count)
{
    if (!check_argument_count("progress", count, 2) || !can_answer(self))
        return NULL;
    return answer(self, RIDL_ROLE_OUTPUT, RIDL_OK, arguments[0], arguments[1]);
}

/* (outcome, source, fields), where the outcome is 0: success, 1: failure, 2: cancelled. */
static PyObject *request_finish(Sample *self, PyObject *arguments)
{
    int number;
    PyObject *source, *fields;
    if (!PyArg_ParseTuple(arguments, "iOO", &number, &source, &fields) || !can_answer(self))
        return NULL;
    ridl_status outcome = number == 0 ? RIDL_OK : number == 1 ? RIDL_FAILED : RIDL_CANCELLED;
    bool needs_result = outcome == RIDL_OK && self->endpoint->contract->types[RIDL_ROLE_RESULT];
    if (needs_result || source != Py_None || fields != Py_None)
        return answer(self, RIDL_ROLE_RESULT, outcome, source, fields);
    if (!end_loans(self))
        return NULL;
    return ended(self, ridl_finish(self->endpoint->handle, self->call, outcome, NULL));
}

PyMethodDef request_methods[] = {
    {"message", METHOD(request_message), METH_NOARGS, NULL},
    {"state", METHOD(request_state), METH_NOARGS, NULL},
    {"accept", METHOD(request_accept), METH_NOARGS, NULL},
    {"refuse", METHOD(request_refuse), METH_VARARGS, NULL},
    {"loan", METHOD(request_loan), METH_VARARGS, NULL},
    {"progress", METHOD(request_progress), METH_FASTCALL, NULL},
    {"finish", METHOD(request_finish), METH_VARARGS, NULL},
    {0},
};
