/* The library's node, which is closed when the last endpoint and ridl.Node have let go of it. */
#include "tools/python/extension/extension.h"

static PyObject *node_new(PyTypeObject *class, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    const char *name;
    ridl_node_options options = {0};
    if (!PyArg_ParseTuple(arguments, "szy", &name, &options.domain, &options.directory))
        return NULL;
    options.directory = *options.directory ? options.directory : NULL;
    Node *self = (Node *)PyType_GenericAlloc(class, 0);
    if (!self)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    ridl_status status = ridl_node_open(name, &options, &self->node);
    PyEval_RestoreThread(thread);
    if (status == RIDL_OK)
        return (PyObject *)self;
    Py_DECREF(self);
    return raise_status(status);
}

static void node_dealloc(Node *self)
{
    ridl_node_close(self->node);
    PyObject_Free(self);
}

static PyObject *name(Node *self, PyObject *unused)
{
    (void)unused;
    return text_of(ridl_node_name(self->node));
}

static PyObject *now(Node *self, PyObject *unused)
{
    (void)unused;
    return PyLong_FromLongLong(ridl_now(self->node));
}

PyObject *provider_tuple(const ridl_provider *provider)
{
    return Py_BuildValue("sssi(II)N", provider->node, provider->contract, provider->channel,
                         provider->kind, provider->major_version, provider->minor_version,
                         PyBool_FromLong(provider->present));
}

static PyObject *providers(Node *self, PyObject *arguments)
{
    const char *prefix;
    if (!PyArg_ParseTuple(arguments, "s", &prefix))
        return NULL;
    ridl_provider *found;
    size_t count;
    PyThreadState *thread = PyEval_SaveThread();
    ridl_status status = ridl_list_providers(self->node, prefix, &found, &count);
    PyEval_RestoreThread(thread);
    if (status != RIDL_OK)
        return raise_status(status);
    PyObject *list = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *row = provider_tuple(&found[i]);
        PyTuple_SET_ITEM(list, (Py_ssize_t)i, row);
        if (!row)
            Py_CLEAR(list);
    }
    free(found);
    return list;
}

static PyMethodDef methods[] = {{"name", METHOD(name), METH_NOARGS, NULL},
                                {"now", METHOD(now), METH_NOARGS, NULL},
                                {"providers", METHOD(providers), METH_VARARGS, NULL},
                                {0}};

PyTypeObject node_class = {
    TYPE_HEAD,          .tp_name = "ridl._core.Node",           .tp_basicsize = sizeof(Node),
    .tp_new = node_new, .tp_dealloc = (destructor)node_dealloc, .tp_methods = methods,
};
