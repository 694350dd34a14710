/* One pass over a bag. It keeps the GIL while it reads, which makes it safe from any thread. */
#include "tools/python/extension/extension.h"

#include "tools/bag/reader.h"

typedef struct Bag {
    PyObject ob_base;
    bag_reader *reader;
    unsigned generation;
} Bag;

static PyObject *bag_new(PyTypeObject *class, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    const char *path;
    Bag *self =
        PyArg_ParseTuple(arguments, "y", &path) ? (Bag *)PyType_GenericAlloc(class, 0) : NULL;
    if (!self)
        return NULL;
    self->generation = generation;
    PyThreadState *thread = PyEval_SaveThread();
    ridl_status status = bag_open(path, &self->reader);
    PyEval_RestoreThread(thread);
    if (status == RIDL_OK)
        return (PyObject *)self;
    Py_DECREF(self);
    return raise_text(status, bag_last_error());
}

/* A forked child leaves the parent's files and threads be. */
static void bag_dealloc(Bag *self)
{
    if (self->generation == generation)
        bag_close(self->reader);
    PyObject_Free(self);
}

static bool is_own(const Bag *self)
{
    return self->generation == generation ||
           raise_named("Closed", "a pass over a bag does not go on in a forked child; start anew");
}

static PyObject *summary(Bag *self, PyObject *unused)
{
    (void)unused;
    const bag_summary *all = bag_summary_of(self->reader);
    PyObject *channels = PyTuple_New((Py_ssize_t)all->channel_count);
    for (size_t i = 0; channels && i < all->channel_count; i++) {
        const bag_channel *one = &all->channels[i];
        PyObject *row =
            Py_BuildValue("NNNNKK", text_of(one->topic), text_of(one->type_name),
                          text_of(one->node), text_of(one->contract_id),
                          (unsigned long long)one->message_count, (unsigned long long)one->lost);
        PyTuple_SET_ITEM(channels, (Py_ssize_t)i, row);
        if (!row)
            Py_CLEAR(channels);
    }
    if (!channels)
        return NULL;
    return Py_BuildValue("NLLN", channels, (long long)all->start_time, (long long)all->end_time,
                         all->damage ? text_of(all->damage) : Py_NewRef(Py_None));
}

static bool has_channel(const Bag *self, Py_ssize_t channel)
{
    return is_own(self) && ((size_t)channel < bag_summary_of(self->reader)->channel_count ||
                            raise_named("Invalid", "the bag has no channel %zd", channel));
}

/* A name and a text, so that messages need not keep the bag's files open for their type. */
static PyObject *definition(Bag *self, PyObject *arguments)
{
    Py_ssize_t channel;
    if (!PyArg_ParseTuple(arguments, "n", &channel) || !has_channel(self, channel))
        return NULL;
    const ridl_type *type;
    ridl_status status = bag_type(self->reader, (size_t)channel, &type);
    if (status != RIDL_OK)
        return raise_text(status, bag_last_error());
    char *text = ridl_type_definition(type);
    PyObject *both = text ? Py_BuildValue("sN", type->name, text_of(text)) : PyErr_NoMemory();
    free(text);
    return both;
}

static PyObject *leave_out(Bag *self, PyObject *arguments)
{
    Py_ssize_t channel;
    if (!PyArg_ParseTuple(arguments, "n", &channel) || !has_channel(self, channel))
        return NULL;
    bag_select(self->reader, (size_t)channel, false);
    Py_RETURN_NONE;
}

static PyObject *seek(Bag *self, PyObject *arguments)
{
    long long time;
    if (!PyArg_ParseTuple(arguments, "L", &time) || !is_own(self))
        return NULL;
    bag_seek(self->reader, time);
    Py_RETURN_NONE;
}

/* `types` has each channel's Type, or None to leave its messages as bytes. */
static PyObject *next(Bag *self, PyObject *types)
{
    const bag_message *found;
    if (!is_own(self))
        return NULL;
    ridl_status status = bag_next(self->reader, &found);
    if (status != RIDL_OK)
        return raise_text(status, bag_last_error());
    if (!found)
        Py_RETURN_NONE;
    bag_message message = *found;
    PyObject *type = PyTuple_GetItem(types, message.channel);
    if (!type)
        return NULL;
    PyObject *content = Py_IS_TYPE(type, &type_class)
                            ? type_decode((Type *)type, message.data, message.size)
                            : PyBytes_FromStringAndSize(message.data, (Py_ssize_t)message.size);
    return content ? Py_BuildValue("ILN", message.channel, (long long)message.time, content) : NULL;
}

static PyMethodDef methods[] = {
    {"summary", METHOD(summary), METH_NOARGS, NULL},
    {"definition", METHOD(definition), METH_VARARGS, NULL},
    {"leave_out", METHOD(leave_out), METH_VARARGS, NULL},
    {"seek", METHOD(seek), METH_VARARGS, NULL},
    {"next", METHOD(next), METH_O, NULL},
    {0},
};

PyTypeObject bag_class = {
    TYPE_HEAD,         .tp_name = "ridl._core.Bag",           .tp_basicsize = sizeof(Bag),
    .tp_new = bag_new, .tp_dealloc = (destructor)bag_dealloc, .tp_methods = methods,
};
