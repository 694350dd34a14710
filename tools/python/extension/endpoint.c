/* An endpoint's life, and its sharing among threads. */
#include "tools/python/extension/extension.h"

#include <sys/param.h>

/* The library's waits cannot be interrupted, so a signal or another thread waits out a slice. */
#define SLICE RIDL_MS(50)
#define SHARED_SLICE RIDL_MS(1)

bool endpoint_is_open(const Endpoint *self)
{
    return !self->closed && self->generation == generation;
}

static ridl_status raise_not_open(const Endpoint *self)
{
    if (self->generation != generation)
        raise_named("Closed", "a node and its endpoints do not pass to a forked child; it can open "
                              "a node of its own");
    else
        raise_named("Closed", "the endpoint or its node is closed");
    return RAISED;
}

bool endpoint_enter(Endpoint *self)
{
    if (!endpoint_is_open(self)) {
        raise_not_open(self);
        return false;
    }
    self->users++;
    return true;
}

static void free_handle(Endpoint *self)
{
    if (self->generation == generation)
        ridl_close(self->handle);
    self->handle = NULL;
    Py_CLEAR(self->node);
}

void endpoint_leave(Endpoint *self)
{
    if (--self->users == 0 && self->closed)
        free_handle(self);
}

/* Without the GIL. */
static void lock(Endpoint *self)
{
    pthread_mutex_lock(&self->gate);
    if (pthread_mutex_trylock(&self->lock) != 0) {
        self->is_shared = true;
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->gate);
}

ridl_status endpoint_run(Endpoint *self, struct task *task, unsigned manner)
{
    if (!endpoint_is_open(self))
        return raise_not_open(self);
    if (manner == THREAD_SAFE)
        return task->run(self, task);
    if (manner == QUICK && pthread_mutex_trylock(&self->lock) == 0) {
        ridl_status status = task->run(self, task);
        pthread_mutex_unlock(&self->lock);
        return status;
    }
    PyThreadState *thread = PyEval_SaveThread();
    if (!(manner & THREAD_SAFE))
        lock(self);
    ridl_status status = self->closed ? RAISED : task->run(self, task);
    if (!(manner & THREAD_SAFE))
        pthread_mutex_unlock(&self->lock);
    PyEval_RestoreThread(thread);
    return status == RAISED ? raise_not_open(self) : status;
}

ridl_status endpoint_wait(Endpoint *self, struct task *task, unsigned manner, int64_t timeout)
{
    task->timeout = 0;
    ridl_status status = endpoint_run(self, task, manner);
    /* A refusal is asked for again, since with a timeout the library paces it. */
    if (status == RIDL_OK || status == RIDL_PEER_LOST || status == RAISED || timeout == 0)
        return status;
    return endpoint_keep_waiting(self, task, manner, timeout);
}

ridl_status endpoint_keep_waiting(Endpoint *self, struct task *task, unsigned manner,
                                  int64_t timeout)
{
    int64_t start = timeout == RIDL_FOREVER ? 0 : ridl_monotonic_ns();
    for (int64_t left = timeout;;) {
        task->timeout = MIN(left, self->is_shared ? SHARED_SLICE : SLICE);
        ridl_status status = endpoint_run(self, task, manner | BLOCKS);
        if (status != RIDL_TIMEOUT ||
            (timeout != RIDL_FOREVER && (left = timeout - (ridl_monotonic_ns() - start)) <= 0))
            return status;
        if (PyErr_CheckSignals() != 0)
            return RAISED;
    }
}

bool is_at_limit(const uint32_t *count, uint32_t limit)
{
    if (*count < limit)
        return false;
    PyGC_Collect();
    return *count >= limit;
}

static PyObject *endpoint_new(PyTypeObject *class, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *node, *options, *contract = NULL;
    const char *provider; /* or a watcher's prefix */
    int provides = false;
    if (!PyArg_ParseTuple(arguments, "O!zO!|O!p", &node_class, &node, &provider, &PyDict_Type,
                          &options, &contract_class, &contract, &provides))
        return NULL;
    Endpoint *self = (Endpoint *)PyType_GenericAlloc(class, 0);
    if (!self)
        return NULL;
    self->node = (Node *)Py_NewRef(node);
    self->contract = (Contract *)Py_XNewRef(contract);
    self->generation = generation;
    pthread_mutex_init(&self->gate, NULL);
    pthread_mutex_init(&self->lock, NULL);
    if (!endpoint_open(self, provides, provider, options))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void endpoint_dealloc(Endpoint *self)
{
    if (self->weak_references)
        PyObject_ClearWeakRefs((PyObject *)self);
    free_handle(self);
    Py_XDECREF(self->contract);
    PyObject_Free(self);
}

/* While it has users it only retires, and the last of them frees it. */
static PyObject *close_endpoint(Endpoint *self, PyObject *unused)
{
    (void)unused;
    if (!endpoint_is_open(self))
        Py_RETURN_NONE;
    self->closed = true;
    if (self->users++ > 0) {
        PyThreadState *thread = PyEval_SaveThread();
        lock(self);
        ridl_retire(self->handle);
        pthread_mutex_unlock(&self->lock);
        PyEval_RestoreThread(thread);
    }
    endpoint_leave(self);
    Py_RETURN_NONE;
}

static PyObject *is_closed(Endpoint *self, PyObject *unused)
{
    (void)unused;
    return PyBool_FromLong(!endpoint_is_open(self));
}

static PyObject *peer_count(Endpoint *self, PyObject *unused)
{
    (void)unused;
    return PyLong_FromSize_t(endpoint_is_open(self) ? ridl_peer_count(self->handle) : 0);
}

static PyObject *names(Endpoint *self, PyObject *unused)
{
    (void)unused;
    if (!endpoint_enter(self))
        return NULL;
    char channel[RIDL_CHANNEL_NAME_SIZE];
    snprintf(channel, sizeof channel, "%s", ridl_channel(self->handle));
    PyObject *both = Py_BuildValue("ss", channel, ridl_transport(self->handle));
    endpoint_leave(self);
    return both;
}

static ridl_status run_wait_for_peers(Endpoint *self, struct task *task)
{
    return ridl_wait_for_peers(self->handle, task->count, task->timeout);
}

static PyObject *wait_for_peers(Endpoint *self, PyObject *arguments)
{
    Py_ssize_t count;
    int64_t timeout;
    if (!PyArg_ParseTuple(arguments, "nO&", &count, to_nanoseconds, &timeout) ||
        !endpoint_enter(self))
        return NULL;
    struct task task = {run_wait_for_peers, .count = (size_t)MAX(count, 0)};
    PyObject *result = none_unless_failed(endpoint_wait(self, &task, THREAD_SAFE, timeout));
    endpoint_leave(self);
    return result;
}

static ridl_status run_arm(Endpoint *self, struct task *task)
{
    return ridl_arm(self->handle, task->details, &task->timeout);
}

static PyObject *arm(Endpoint *self, PyObject *unused)
{
    (void)unused;
    if (!endpoint_enter(self))
        return NULL;
    int fd = -1;
    struct task task = {run_arm, .details = &fd};
    ridl_status status = endpoint_run(self, &task, QUICK);
    PyObject *result =
        status == RIDL_OK ? Py_BuildValue("iL", fd, (long long)task.timeout) : raise_status(status);
    endpoint_leave(self);
    return result;
}

static PyMethodDef methods[] = {
    {"close", METHOD(close_endpoint), METH_NOARGS, NULL},
    {"is_closed", METHOD(is_closed), METH_NOARGS, NULL},
    {"peer_count", METHOD(peer_count), METH_NOARGS, NULL},
    {"names", METHOD(names), METH_NOARGS, NULL},
    {"wait_for_peers", METHOD(wait_for_peers), METH_VARARGS, NULL},
    {"arm", METHOD(arm), METH_NOARGS, NULL},
    {"take", METHOD(endpoint_take), METH_O, NULL},
    {"poll", METHOD(endpoint_poll), METH_NOARGS, NULL},
    {"loan", METHOD(endpoint_loan), METH_O, NULL},
    {"publish", METHOD(endpoint_publish), METH_FASTCALL, NULL},
    {"send", METHOD(endpoint_send), METH_VARARGS, NULL},
    {"update", METHOD(endpoint_update), METH_VARARGS, NULL},
    {"cancel", METHOD(endpoint_cancel), METH_O, NULL},
    {0},
};

PyTypeObject endpoint_class = {
    TYPE_HEAD,
    .tp_name = "ridl._core.Endpoint",
    .tp_basicsize = sizeof(Endpoint),
    .tp_weaklistoffset = offsetof(Endpoint, weak_references),
    .tp_new = endpoint_new,
    .tp_dealloc = (destructor)endpoint_dealloc,
    .tp_iter = PyObject_SelfIter,
    .tp_iternext = (iternextfunc)endpoint_next,
    .tp_methods = methods,
};
