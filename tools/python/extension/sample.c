/* A sample is the one owner of a message's memory: a hold, a loan, a pin or a heap copy. */
#include "tools/python/extension/extension.h"

#include <utlist.h>

static ridl_status run_release(Endpoint *endpoint, struct task *task)
{
    if (endpoint->end == END_SUBSCRIBER)
        return ridl_release(endpoint->handle, task->message);
    if (endpoint->end == END_CLIENT)
        return ridl_release_reply(endpoint->handle, task->message);
    if (!task->count)
        ridl_fail(endpoint->handle, task->call, "the provider dropped the call unanswered");
    return ridl_release_request(endpoint->handle, task->call);
}

static ridl_status run_unpin(Endpoint *endpoint, struct task *task)
{
    ridl_unpin(endpoint->handle, *(ridl_pin *)task->details);
    return RIDL_OK;
}

/* A closed endpoint keeps all until it is freed. */
static void give_back(Sample *self, enum sample_state state)
{
    Endpoint *endpoint = self->endpoint;
    if (!endpoint_is_open(endpoint) || state == SAMPLE_OVER)
        return;
    PyObject *class, *error, *traceback;
    PyErr_Fetch(&class, &error, &traceback);
    struct task task = {state == SAMPLE_HELD ? run_release : run_unpin, .call = self->call,
                        .count = self->is_answered, .message = self->memory, .details = &self->pin};
    bool is_thread_safe = endpoint->end == END_SUBSCRIBER || endpoint->end == END_SERVER;
    if (state == SAMPLE_LOAN)
        loan_give_back(self);
    else
        endpoint_run(endpoint, &task, is_thread_safe ? THREAD_SAFE : QUICK);
    PyErr_Restore(class, error, traceback);
}

static uint32_t *count_for(Endpoint *endpoint, enum sample_state state)
{
    return state == SAMPLE_HELD ? &endpoint->holds : &endpoint->loans;
}

void sample_let_go(Sample *self)
{
    enum sample_state state = self->state;
    self->state = SAMPLE_OVER;
    if (state == SAMPLE_COPY)
        ridl_free(self->memory);
    loan_leave_call(self);
    if (!self->endpoint)
        return;
    DL_DELETE(shared_samples, self);
    give_back(self, state);
    --*count_for(self->endpoint, state);
    Py_CLEAR(self->arrays);
    Py_CLEAR(self->request);
    endpoint_leave(self->endpoint);
    Py_CLEAR(self->endpoint);
}

Sample *sample_new(enum sample_state state, Endpoint *endpoint, Type *type, const void *memory,
                   ridl_call call)
{
    Sample spare, *self = PyObject_Malloc(sizeof *self);
    Sample *made = self ? self : &spare;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the state says whether it may be written */
    *made = (Sample){.state = state, .memory = (char *)(uintptr_t)memory, .call = call};
    if (endpoint) {
        made->endpoint = (Endpoint *)Py_NewRef(endpoint);
        endpoint->users++;
        ++*count_for(endpoint, state);
        DL_APPEND(shared_samples, made);
    }
    if (!self) {
        sample_let_go(&spare);
        return (Sample *)PyErr_NoMemory();
    }
    self->type = (Type *)Py_XNewRef(type);
    return (Sample *)PyObject_Init((PyObject *)self, &sample_class);
}

static void sample_dealloc(Sample *self)
{
    sample_let_go(self);
    Py_XDECREF(self->type);
    PyObject_Free(self);
}

char *sample_readable(const Sample *self)
{
    if (self->state <= SAMPLE_LOAN)
        return self->memory;
    return raise_named("Invalid", "this %s was a loan, which has been sent or discarded",
                       self->type->type->name);
}

char *sample_writable(const Sample *self)
{
    if (self->state == SAMPLE_HELD) {
        PyErr_Format(PyExc_AttributeError, "a %s that was taken is read-only; see ridl.copy",
                     self->type->type->name);
        return NULL;
    }
    if (self->state == SAMPLE_LOAN && self->endpoint->generation != generation)
        return raise_named("Closed", "a loan does not pass to a forked child");
    return sample_readable(self);
}

PyTypeObject sample_class = {
    TYPE_HEAD,
    .tp_name = "ridl._core.Sample",
    .tp_basicsize = sizeof(Sample),
    .tp_dealloc = (destructor)sample_dealloc,
    .tp_methods = request_methods,
};
