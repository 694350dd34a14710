#include "tools/python/extension/extension.h"

static PyObject *errors; /* the module ridl.errors */

PyObject *text_of(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

void *raise_text(ridl_status status, const char *sentence)
{
    PyObject *error =
        PyObject_CallMethod(errors, "error_for", "sN", ridl_status_name(status), text_of(sentence));
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

void *raise_status(ridl_status status)
{
    return status == RAISED ? NULL : raise_text(status, ridl_last_error());
}

void *raise_named(const char *name, const char *format, ...)
{
    PyObject *class = PyObject_GetAttrString(errors, name);
    va_list arguments;
    va_start(arguments, format);
    if (class)
        PyErr_FormatV(class, format, arguments);
    va_end(arguments);
    Py_XDECREF(class);
    return NULL;
}

PyObject *none_unless_failed(ridl_status status)
{
    return status == RIDL_OK ? Py_NewRef(Py_None) : raise_status(status);
}

int to_nanoseconds(PyObject *seconds, void *nanoseconds)
{
    double value = seconds == Py_None ? INFINITY : PyFloat_AsDouble(seconds);
    if (!(value >= 0)) {
        if (!PyErr_Occurred())
            PyErr_Format(PyExc_ValueError, "a time is seconds from 0 up, or None, not %R", seconds);
        return 0;
    }
    *(int64_t *)nanoseconds = value < 1e9 ? (int64_t)ceil(value * 1e9) : RIDL_FOREVER;
    return 1;
}

int to_size(PyObject *value, void *place)
{
    Py_ssize_t size = PyNumber_AsSsize_t(value, NULL);
    if (size < 0 && !PyErr_Occurred())
        PyErr_Format(PyExc_ValueError, "a size or a count cannot be %R", value);
    *(size_t *)place = (size_t)size;
    return size >= 0;
}

bool is_raised(const char *name)
{
    return strcmp(((PyTypeObject *)PyErr_Occurred())->tp_name, name) == 0;
}

bool check_argument_count(const char *function, Py_ssize_t given, Py_ssize_t wanted)
{
    if (given != wanted)
        PyErr_Format(PyExc_TypeError, "%s takes %zd arguments, not %zd", function, wanted, given);
    return given == wanted;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ridl._core", .m_size = -1,
                                     .m_methods = message_functions};
    PyTypeObject *const classes[] = {&type_class,     &contract_class, &node_class,
                                     &endpoint_class, &sample_class,   &message_class,
                                     &items_class,    &bag_class,      NULL};
    if (!arrays_prepare() || !fork_prepare() || !(errors = PyImport_ImportModule("ridl.errors")))
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    bool is_good = module && PyModule_AddFunctions(module, type_functions) == 0 &&
                   PyModule_AddStringConstant(module, "version", RIDL_VERSION) == 0;
    for (size_t i = 0; is_good && classes[i]; i++)
        is_good = PyModule_AddType(module, classes[i]) == 0;
    if (!is_good)
        Py_CLEAR(module);
    return module;
}
