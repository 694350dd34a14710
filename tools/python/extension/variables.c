/* Python counts an object's references, but does not say whose they are. This looks for them where
 * a program usually has them: in the variables of the functions that are running. */
#include "tools/python/extension/extension.h"

#if PY_VERSION_HEX < 0x030C0000
/* Its one public way to a frame's variables makes a snapshot, which keeps them alive. */
#define Py_BUILD_CORE
#include <internal/pycore_frame.h>
#endif

enum {
    MOST_FRAMES = 8
};

#if PY_VERSION_HEX < 0x030C0000
static bool is_local(PyFrameObject *frame, const PyObject *object)
{
    const _PyInterpreterFrame *running = frame->f_frame;
    for (int i = 0; i < running->f_code->co_nlocalsplus; i++) {
        PyObject *value = running->localsplus[i];
        if (value == object || (value && PyCell_Check(value) && PyCell_GET(value) == object))
            return true;
    }
    return false;
}
#else
static bool is_local(PyFrameObject *frame, const PyObject *object)
{
    PyObject *(*const kinds[])(PyCodeObject *) = {PyCode_GetVarnames, PyCode_GetCellvars,
                                                  PyCode_GetFreevars, NULL};
    PyCodeObject *code = PyFrame_GetCode(frame);
    bool is_found = false;
    for (size_t kind = 0; !is_found && kinds[kind] && code->co_flags & CO_OPTIMIZED; kind++) {
        PyObject *names = kinds[kind](code);
        for (Py_ssize_t i = 0; names && !is_found && i < PyTuple_GET_SIZE(names); i++) {
            PyObject *value = PyFrame_GetVar(frame, PyTuple_GET_ITEM(names, i));
            is_found = value == object;
            Py_XDECREF(value);
            PyErr_Clear(); /* it has no value yet */
        }
        Py_XDECREF(names);
        PyErr_Clear();
    }
    Py_DECREF(code);
    return is_found;
}
#endif

static bool is_global(PyFrameObject *frame, const PyObject *object)
{
    PyObject *globals = PyFrame_GetGlobals(frame), *value = NULL;
    for (Py_ssize_t next = 0; value != object && PyDict_Next(globals, &next, NULL, &value);)
        continue;
    Py_DECREF(globals);
    return value == object;
}

static bool is_in_a_frame(bool (*is_in)(PyFrameObject *, const PyObject *), const PyObject *object)
{
    PyFrameObject *frame = PyThreadState_GetFrame(PyThreadState_Get());
    bool is_found = false;
    for (int i = 0; frame && i < MOST_FRAMES && !(is_found = is_in(frame, object)); i++)
        Py_SETREF(frame, PyFrame_GetBack(frame));
    Py_XDECREF(frame);
    PyErr_Clear();
    return is_found;
}

bool is_only_in_a_variable(PyObject *object)
{
    Py_INCREF(object);
    bool is_so = (is_in_a_frame(is_local, object) || is_in_a_frame(is_global, object)) &&
                 Py_REFCNT(object) == 2;
    Py_DECREF(object);
    return is_so;
}
