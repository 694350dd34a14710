/* Taking, from a subscriber, a server or a watcher; and publishing. */
#include "tools/python/extension/extension.h"

void *raise_too_many_holds(const Endpoint *self)
{
    return raise_named("Limit",
                       "all %u holds of %s are in use: a sample is held while any message or array "
                       "refers to it. Copy what you keep, with ridl.copy(message) or array.copy(), "
                       "or raise max_holds",
                       self->max_holds, self->contract->contract->id);
}

static ridl_status run_take(Endpoint *self, struct task *task)
{
    if (self->end == END_SERVER)
        return ridl_take_request(self->handle, task->timeout, &task->call, &task->message);
    if (self->end == END_WATCHER)
        return ridl_next_provider(self->handle, task->timeout, task->details);
    return ridl_take(self->handle, task->timeout, &task->message);
}

/* NULL with no exception: `*status` is the library's. */
static PyObject *take(Endpoint *self, int64_t timeout, ridl_status *status)
{
    *status = RAISED;
    if (self->max_holds && is_at_limit(&self->holds, self->max_holds))
        return raise_too_many_holds(self);
    ridl_provider provider;
    struct task task = {run_take, .details = &provider};
    if ((*status = endpoint_wait(self, &task, QUICK, timeout)) != RIDL_OK)
        return NULL;
    *status = RAISED;
    if (self->end == END_WATCHER)
        return provider_tuple(&provider);
    Sample *sample =
        sample_new(SAMPLE_HELD, self, self->contract->types[self->role], task.message, task.call);
    return self->end == END_SERVER ? (PyObject *)sample : message_of(sample);
}

static PyObject *take_or_raise(Endpoint *self, int64_t timeout, bool is_poll)
{
    if (!endpoint_enter(self))
        return NULL;
    ridl_status status;
    PyObject *taken = take(self, timeout, &status);
    if (!taken)
        taken = is_poll && status == RIDL_TIMEOUT ? Py_NewRef(Py_None) : raise_status(status);
    endpoint_leave(self);
    return taken;
}

PyObject *endpoint_take(Endpoint *self, PyObject *timeout)
{
    int64_t nanoseconds;
    return to_nanoseconds(timeout, &nanoseconds) ? take_or_raise(self, nanoseconds, false) : NULL;
}

PyObject *endpoint_poll(Endpoint *self, PyObject *unused)
{
    (void)unused;
    return take_or_raise(self, 0, true);
}

/* Goes on to a provider's successor, and ends when the endpoint is closed. */
PyObject *endpoint_next(Endpoint *self)
{
    if (PyErr_CheckSignals() != 0 || self->closed || !endpoint_enter(self))
        return NULL;
    ridl_status status;
    PyObject *taken;
    while (!(taken = take(self, RIDL_FOREVER, &status)) && status == RIDL_PEER_LOST)
        continue;
    if (!taken)
        raise_status(status);
    if (!taken && self->closed && is_raised("Closed"))
        PyErr_Clear();
    endpoint_leave(self);
    return taken;
}

PyObject *endpoint_loan(Endpoint *self, PyObject *room)
{
    size_t size;
    if (!to_size(room, &size) || !endpoint_enter(self))
        return NULL;
    PyObject *loan = message_of(loan_new(self, NULL, self->role, size));
    endpoint_leave(self);
    return loan;
}

static ridl_status run_begin(Endpoint *self, struct task *task)
{
    return ridl_begin_publish(self->handle, task->loan, task->details);
}

static ridl_status run_continue(Endpoint *self, struct task *task)
{
    return ridl_continue_publish(self->handle, task->details, task->timeout);
}

static ridl_status run_abandon(Endpoint *self, struct task *task)
{
    ridl_abandon_publish(self->handle, task->details);
    return RIDL_OK;
}

/* The GIL is released only for a lossless reader, which may be a thread of this process. */
static ridl_status publish(Endpoint *self, void *loan)
{
    ridl_sending sending;
    struct task task = {run_begin, .loan = loan, .details = &sending};
    ridl_status status = endpoint_run(self, &task, QUICK);
    if (status != RIDL_TIMEOUT)
        return status;
    task.run = run_continue;
    status = endpoint_keep_waiting(self, &task, QUICK, RIDL_FOREVER);
    task.run = run_abandon;
    if (status == RAISED && endpoint_is_open(self))
        endpoint_run(self, &task, QUICK);
    return status;
}

/* (source, fields) */
PyObject *endpoint_publish(Endpoint *self, PyObject *const *arguments, Py_ssize_t count)
{
    if (!check_argument_count("publish", count, 2) || !endpoint_enter(self))
        return NULL;
    Sample *loan = loan_for(self, NULL, self->role, arguments[0], arguments[1]);
    void *sealed = loan ? loan_seal(loan) : NULL;
    PyObject *result = sealed ? none_unless_failed(publish(self, sealed)) : NULL;
    if (sealed)
        loan_sent(loan);
    Py_XDECREF(loan);
    endpoint_leave(self);
    return result;
}
