/* NumPy's views of samples.
 *
 * A loan hands out each array on top of a hidden root array. NumPy makes that root the base of any
 * view derived from it, so the root's references count those views. The loan's `arrays` has weak
 * references to each root and its array, in turn.
 *
 * Other views refer to the array itself: as_strided's, a subclass's, a tensor. Those cannot be told
 * from a list that has it. So if anything but a variable has it, a copy is sent. */
#include "tools/python/extension/extension.h"

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

enum {
    FIRST_PRUNING = 16
};

bool arrays_prepare(void)
{
    return PyArray_ImportNumPyAPI() == 0;
}

static PyArray_Descr *dtype_of(const ridl_field *field)
{
    static const int numbers[] = {
        [RIDL_ITEM_BOOL] = NPY_BOOL,       [RIDL_ITEM_BYTE] = NPY_UINT8,
        [RIDL_ITEM_CHAR] = NPY_UINT8,      [RIDL_ITEM_INT8] = NPY_INT8,
        [RIDL_ITEM_UINT8] = NPY_UINT8,     [RIDL_ITEM_INT16] = NPY_INT16,
        [RIDL_ITEM_UINT16] = NPY_UINT16,   [RIDL_ITEM_INT32] = NPY_INT32,
        [RIDL_ITEM_UINT32] = NPY_UINT32,   [RIDL_ITEM_INT64] = NPY_INT64,
        [RIDL_ITEM_UINT64] = NPY_UINT64,   [RIDL_ITEM_FLOAT32] = NPY_FLOAT32,
        [RIDL_ITEM_FLOAT64] = NPY_FLOAT64,
    };
    return PyArray_DescrFromType(numbers[field->item]);
}

/* Takes the reference to `dtype`. */
static PyObject *array_on(PyObject *base, char *data, PyArray_Descr *dtype, struct shape *shape,
                          bool is_writable)
{
    PyObject *array =
        PyArray_NewFromDescr(&PyArray_Type, dtype, shape->count, shape->lengths, shape->strides,
                             data, is_writable ? NPY_ARRAY_WRITEABLE : 0, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(base)) != 0)
        Py_CLEAR(array);
    return array;
}

/* Not a reference; NULL if it has gone. */
static PyArrayObject *handed_out(const Sample *loan, Py_ssize_t index)
{
    PyObject *array = ((PyWeakReference *)PyList_GET_ITEM(loan->arrays, index))->wr_object;
    return array != Py_None && Py_REFCNT(array) > 0 ? (PyArrayObject *)array : NULL;
}

static Py_ssize_t count_handed_out(const Sample *loan)
{
    return loan->arrays ? PyList_GET_SIZE(loan->arrays) & ~1 : 0;
}

static void prune(Sample *loan)
{
    Py_ssize_t kept = 0;
    PyObject **entries = PySequence_Fast_ITEMS(loan->arrays);
    for (Py_ssize_t i = 0; i < count_handed_out(loan); i += 2) {
        for (Py_ssize_t j = 0, is_alive = handed_out(loan, i) != NULL; is_alive && j < 2; j++) {
            PyObject *dead = entries[kept];
            entries[kept++] = entries[i + j];
            entries[i + j] = dead;
        }
    }
    PyList_SetSlice(loan->arrays, kept, PyList_GET_SIZE(loan->arrays), NULL);
    loan->prune_at = 2 * kept;
}

static bool remember(Sample *loan, PyObject *root, PyObject *array)
{
    PyObject *pair = PyList_New(2);
    for (Py_ssize_t i = 0; pair && i < 2; i++) {
        PyList_SET_ITEM(pair, i, PyWeakref_NewRef(i ? array : root, NULL));
        if (!PyList_GET_ITEM(pair, i))
            Py_CLEAR(pair);
    }
    if (!pair)
        return false;
    if (!loan->arrays) {
        loan->arrays = pair;
        return true;
    }
    if (count_handed_out(loan) >= loan->prune_at + FIRST_PRUNING)
        prune(loan);
    Py_ssize_t end = count_handed_out(loan);
    bool is_added = PyList_SetSlice(loan->arrays, end, end, pair) == 0;
    Py_DECREF(pair);
    return is_added;
}

/* The sample is busy. Takes the reference to `dtype`. */
static PyObject *hand_out(Sample *sample, char *data, PyArray_Descr *dtype, struct shape *shape)
{
    if (sample->state != SAMPLE_LOAN)
        return array_on((PyObject *)sample, data, dtype, shape, sample->state == SAMPLE_COPY);
    PyObject *root = array_on((PyObject *)sample, data, PyArray_DescrFromType(NPY_UINT8),
                              &(struct shape){1, {0}, {1}}, true);
    PyObject *array = root ? array_on(root, data, dtype, shape, true) : NULL;
    if (!root)
        Py_DECREF(dtype);
    if (array && !remember(sample, root, array))
        Py_CLEAR(array);
    Py_XDECREF(root);
    return array;
}

PyObject *array_of_numbers(Sample *sample, const ridl_field *field, char *items, size_t count)
{
    return hand_out(sample, items, dtype_of(field),
                    &(struct shape){1, {(npy_intp)count}, {field->item_size}});
}

static int read_sizes(PyObject *tuple, npy_intp sizes[MOST_DIMENSIONS])
{
    Py_ssize_t count = PyTuple_Check(tuple) ? PyTuple_GET_SIZE(tuple) : -1;
    for (Py_ssize_t i = 0; i < count; i++)
        if (count > MOST_DIMENSIONS ||
            (sizes[i] = PyLong_AsSsize_t(PyTuple_GET_ITEM(tuple, i))) < 0)
            return -1;
    return (int)count;
}

/* The bytes from its start to its end; SIZE_MAX if there is no such number. */
static size_t extent_of(const struct shape *shape, size_t item_size)
{
    size_t extent = item_size, step;
    for (int i = 0; i < shape->count; i++)
        if (shape->lengths[i] == 0)
            return 0;
    for (int i = 0; i < shape->count; i++)
        if (__builtin_mul_overflow(shape->lengths[i] - 1, shape->strides[i], &step) ||
            __builtin_add_overflow(extent, step, &extent))
            return SIZE_MAX;
    return extent;
}

PyObject *array_of_field(const Message *message, const ridl_field *field, PyObject *type,
                         size_t start, struct shape *shape)
{
    PyArray_Descr *dtype = (PyArray_Descr *)type;
    if (!PyArray_DescrCheck(dtype) || PyDataType_REFCHK(dtype) || PyDataType_ELSIZE(dtype) == 0)
        return PyErr_Format(PyExc_ValueError, "shared memory cannot hold %R", type);
    if (field->shape == RIDL_SHAPE_SINGLE || items_have_handles(field))
        return PyErr_Format(PyExc_TypeError, "'%s' is not an array of numbers alone", field->name);

    Sample *sample = message->sample;
    char *memory = sample_readable(sample);
    size_t length, extent = extent_of(shape, (size_t)PyDataType_ELSIZE(dtype));
    char *data =
        memory ? items_at(memory, field, memory + message->offset + field->offset, &length) : NULL;
    if (!data)
        return NULL;
    start = extent ? start : 0;
    extent = extent < SIZE_MAX - start ? start + extent : SIZE_MAX;
    if (extent > length * field->item_size)
        return PyErr_Format(PyExc_ValueError, "'%s' has %zu bytes, and its shape needs %zu",
                            field->name, length * field->item_size, extent);
    sample->busy++;
    PyObject *array = hand_out(sample, data + start, (PyArray_Descr *)Py_NewRef(dtype), shape);
    sample->busy--;
    return array;
}

/* (message, field, dtype, shape, strides, start) */
PyObject *array_view(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    const Message *message =
        check_argument_count("view", count, 6) ? as_message(arguments[0]) : NULL;
    const ridl_field *field = message ? type_field(message->type, arguments[1]) : NULL;
    size_t start;
    if (!field || !to_size(arguments[5], &start))
        return NULL;
    struct shape shape;
    shape.count = read_sizes(arguments[3], shape.lengths);
    if (shape.count < 0 || read_sizes(arguments[4], shape.strides) != shape.count)
        return PyErr_Format(PyExc_ValueError, "there is no view of the shape %R", arguments[3]);
    return array_of_field(message, field, arguments[2], start, &shape);
}

bool array_is_structured(PyObject *value)
{
    return PyArray_Check(value) && PyArray_HASFIELDS((PyArrayObject *)value);
}

bool array_has_rows_of(PyObject *value, const ridl_type *type)
{
    PyArrayObject *array = (PyArrayObject *)value;
    bool is_so = PyArray_Check(value) && PyArray_ISNUMBER(array) && PyArray_NDIM(array) == 2 &&
                 type->field_count && PyArray_DIM(array, 1) == type->field_count;
    for (const ridl_field *field = type->fields; is_so && field < type->fields + type->field_count;
         field++)
        is_so = is_number(field) && field->shape == RIDL_SHAPE_SINGLE &&
                field->item == type->fields->item;
    return is_so;
}

PyObject *tuple_of(PyObject *sequence)
{
    /* An array's rows are several times quicker to read as lists. */
    PyObject *plain =
        PyArray_Check(sequence) ? PyArray_ToList((PyArrayObject *)sequence) : Py_NewRef(sequence);
    PyObject *tuple = plain ? PySequence_Tuple(plain) : NULL;
    Py_XDECREF(plain);
    return tuple;
}

static bool raise_out_of_range(const ridl_field *field, PyArray_Descr *dtype)
{
    return PyErr_Format(PyExc_OverflowError, "'%s' takes %S, and some values are out of its range",
                        field->name, dtype);
}

static bool fits_float32(PyObject *value, const ridl_field *field, PyArray_Descr *dtype)
{
    PyArrayObject *array = (PyArrayObject *)PyArray_FROM_OTF(
        value, NPY_FLOAT64, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST);
    if (!array)
        return false;
    const double *number = PyArray_DATA(array), *end = number + PyArray_SIZE(array);
    while (number < end && !overflows_float32(*number))
        number++;
    bool fits = number == end;
    Py_DECREF(array);
    return fits || raise_out_of_range(field, dtype);
}

/* Floats may be rounded, but whole numbers must arrive as they are. */
bool array_fits(PyObject *value, const ridl_field *field)
{
    PyArrayObject *array = (PyArrayObject *)value;
    PyArray_Descr *dtype = dtype_of(field);
    bool is_whole = PyArray_ISINTEGER(array);
    bool fits = PyArray_CanCastArrayTo(array, dtype, NPY_SAFE_CASTING) ||
                (PyDataType_ISFLOAT(dtype) && (is_whole || PyArray_ISFLOAT(array))) ||
                PyArray_SIZE(array) == 0;
    if (field->item == RIDL_ITEM_FLOAT32 && PyArray_ISFLOAT(array) && PyArray_ITEMSIZE(array) > 4) {
        fits = fits_float32(value, field, dtype);
    } else if (!fits && !is_whole) {
        PyErr_Format(PyExc_TypeError, "'%s' takes %S, not %S; convert it with astype, or view",
                     field->name, dtype, PyArray_DESCR(array));
    } else if (!fits) {
        PyObject *cast = PyArray_CastToType(array, (PyArray_Descr *)Py_NewRef(dtype), 0);
        PyObject *same = cast ? PyObject_RichCompare(cast, (PyObject *)array, Py_EQ) : NULL;
        PyObject *all = same ? PyObject_CallMethod(same, "all", NULL) : NULL;
        fits = all && PyObject_IsTrue(all) > 0;
        if (all && !fits)
            raise_out_of_range(field, dtype);
        Py_XDECREF(all);
        Py_XDECREF(same);
        Py_XDECREF(cast);
    }
    Py_DECREF(dtype);
    return fits;
}

PyObject *array_for_field(const ridl_field *field, PyObject *value, size_t *count)
{
    /* NumPy would make a number of each byte. */
    if (field->item_size > 1 && (PyBytes_Check(value) || PyByteArray_Check(value)))
        return PyErr_Format(PyExc_TypeError, "'%s' does not hold bytes; see numpy.frombuffer",
                            field->name);
    PyObject *source = PyBytes_Check(value) ? PyMemoryView_FromObject(value) : Py_NewRef(value);
    PyArrayObject *array = source ? (PyArrayObject *)PyArray_FROM_O(source) : NULL;
    Py_XDECREF(source);
    if (!array)
        return NULL;
    *count = (size_t)PyArray_SIZE(array);
    if (PyArray_NDIM(array) > 0)
        return (PyObject *)array;
    Py_DECREF(array);
    return PyErr_Format(PyExc_TypeError, "'%s' takes an array or a list of numbers, not %s",
                        field->name, Py_TYPE(value)->tp_name);
}

bool array_is(PyObject *value, const ridl_field *field, const char *items, size_t count)
{
    PyArrayObject *array = (PyArrayObject *)value;
    PyArray_Descr *dtype = dtype_of(field);
    bool is_same = PyArray_BYTES(array) == items && (size_t)PyArray_SIZE(array) == count &&
                   PyArray_IS_C_CONTIGUOUS(array) && PyArray_DESCR(array) == dtype;
    Py_DECREF(dtype);
    return is_same;
}

bool array_copy_to(PyObject *array, const ridl_field *field, char *items, size_t count)
{
    PyArrayObject *source = (PyArrayObject *)array;
    if ((size_t)PyArray_SIZE(source) != count) {
        PyErr_Format(PyExc_RuntimeError, "the array for '%s' was resized meanwhile", field->name);
        return false;
    }
    PyObject *target =
        PyArray_NewFromDescr(&PyArray_Type, dtype_of(field), PyArray_NDIM(source),
                             PyArray_DIMS(source), NULL, items, NPY_ARRAY_CARRAY, NULL);
    bool is_copied = target && PyArray_CopyInto((PyArrayObject *)target, source) == 0;
    Py_XDECREF(target);
    return is_copied;
}

/* NumPy does not hear when a memoryview ends, so the collector is asked. -1 is an exception. */
static int has_memoryview(PyObject *array)
{
    Py_INCREF(array);
    PyObject *collector = PyImport_ImportModule("gc");
    PyObject *holders =
        collector ? PyObject_CallMethod(collector, "get_referrers", "(O)", array) : NULL;
    int found = holders ? 0 : -1;
    for (Py_ssize_t i = 0; holders && i < PyList_GET_SIZE(holders); i++)
        found |= strcmp(Py_TYPE(PyList_GET_ITEM(holders, i))->tp_name, "managedbuffer") == 0;
    Py_XDECREF(holders);
    Py_XDECREF(collector);
    Py_DECREF(array);
    return found;
}

static bool has_derived_array(const Sample *loan)
{
    for (Py_ssize_t i = 0; i < count_handed_out(loan); i += 2)
        if (handed_out(loan, i) &&
            Py_REFCNT(handed_out(loan, i)) > (handed_out(loan, i + 1) != NULL))
            return true;
    return false;
}

static int has_view(const Sample *loan, bool *may_change)
{
    int found = 0;
    *may_change = false;
    for (Py_ssize_t i = 1; !found && i < count_handed_out(loan); i += 2) {
        PyArrayObject *array = handed_out(loan, i);
        if (!array || is_only_in_a_variable((PyObject *)array) || !(array = handed_out(loan, i)))
            continue;
        *may_change = true;
        if (((PyArrayObject_fields *)array)->_buffer_info)
            found = has_memoryview((PyObject *)array);
    }
    /* Last, since it lets no other thread run. */
    return found ? found : has_derived_array(loan);
}

bool arrays_check_views(Sample *loan, bool *may_change)
{
    int found = has_view(loan, may_change);
    if (found > 0) {
        PyGC_Collect();
        found = has_view(loan, may_change);
    }
    if (found > 0)
        raise_named("LiveView",
                    "nothing was sent: a view derived from an array of this %s is still alive, "
                    "and could change what readers see; `del` it first",
                    loan->type->type->name);
    return found == 0;
}

bool arrays_freeze(Sample *loan)
{
    bool is_any_alive = false;
    for (Py_ssize_t i = 0; i < count_handed_out(loan); i++) {
        PyArrayObject *array = handed_out(loan, i);
        if (array)
            PyArray_CLEARFLAGS(array, NPY_ARRAY_WRITEABLE);
        is_any_alive |= array != NULL;
    }
    return is_any_alive;
}
