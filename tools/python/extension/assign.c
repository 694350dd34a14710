/* Python's values into a message. The same walk, with no sample, counts the room that they need;
 * `at` then points nowhere. */
#include "tools/python/extension/extension.h"

static bool refuse(const ridl_field *field, const char *wanted, PyObject *value)
{
    PyErr_Format(PyExc_TypeError, "'%s' takes %s, not %s", field->name, wanted,
                 Py_TYPE(value)->tp_name);
    return false;
}

static bool out_of_range(const ridl_field *field, PyObject *value)
{
    PyErr_Clear();
    PyErr_Format(PyExc_OverflowError, "%R is out of the range of '%s'", value, field->name);
    return false;
}

static char *member(const struct filling *filling, char *at, size_t offset)
{
    return filling->sample ? at + offset : at;
}

static bool can_build(const struct filling *filling)
{
    return filling->sample->state == SAMPLE_LOAN ||
           raise_named("Invalid", "a copy's strings and sequences cannot be replaced; publish it "
                                  "with the new ones as keywords");
}

static bool assign_float(const ridl_field *field, void *at, PyObject *value)
{
    double number = PyFloat_AsDouble(value);
    if (number == -1 && PyErr_Occurred())
        return PyErr_ExceptionMatches(PyExc_TypeError) && refuse(field, "a number", value);
    if (field->item == RIDL_ITEM_FLOAT64)
        *(double *)at = number;
    else if (overflows_float32(number))
        return out_of_range(field, value);
    else
        *(float *)at = (float)number;
    return true;
}

static bool assign_integer(const ridl_field *field, void *at, PyObject *value)
{
    bool is_numpy_bool = field->item == RIDL_ITEM_BOOL && !PyLong_Check(value) &&
                         strncmp(Py_TYPE(value)->tp_name, "numpy.bool", 10) == 0;
    PyObject *whole = is_numpy_bool ? PyNumber_Long(value) : PyNumber_Index(value);
    if (!whole)
        return PyErr_ExceptionMatches(PyExc_TypeError) && refuse(field, "a whole number", value);
    bool is_signed = field->item == RIDL_ITEM_INT8 || field->item == RIDL_ITEM_INT16 ||
                     field->item == RIDL_ITEM_INT32 || field->item == RIDL_ITEM_INT64;
    uint64_t bits =
        is_signed ? (uint64_t)PyLong_AsLongLong(whole) : PyLong_AsUnsignedLongLong(whole);
    Py_DECREF(whole);
    unsigned width = field->item == RIDL_ITEM_BOOL ? 1 : 8 * field->item_size;
    uint64_t from_least = bits + (is_signed ? UINT64_C(1) << (width - 1) : 0);
    if ((bits == UINT64_MAX && PyErr_Occurred()) || (width < 64 && from_least >> width))
        return out_of_range(field, value);
    _Static_assert(PY_LITTLE_ENDIAN, "the low bytes come first");
    memcpy(at, &bits, field->item_size);
    return true;
}

static bool assign_text(struct filling *filling, const ridl_field *field, void *at, PyObject *value)
{
    if (!PyUnicode_Check(value))
        return refuse(field, "a str", value);
    bool is_wide = field->item == RIDL_ITEM_WSTRING;
    Py_ssize_t length = PyUnicode_GET_LENGTH(value);
    const char *text = PyUnicode_DATA(value);
    PyObject *encoded = NULL;
    if (is_wide && PyUnicode_FindChar(value, 0, 0, length, 1) >= 0) {
        PyErr_Format(PyExc_ValueError, "the wide string '%s' cannot hold a zero", field->name);
        return false;
    }
    if (is_wide || !PyUnicode_IS_ASCII(value)) {
        encoded = is_wide ? PyUnicode_AsEncodedString(value, "utf-16-le", "surrogatepass")
                          : PyUnicode_AsEncodedString(value, "utf-8", "surrogateescape");
        /* With the zero that ends any bytes object, this ends a wide string. */
        if (encoded && is_wide)
            PyBytes_ConcatAndDel(&encoded, PyBytes_FromStringAndSize("", 1));
        if (!encoded)
            return false;
        length = PyBytes_GET_SIZE(encoded);
        text = PyBytes_AS_STRING(encoded);
    }
    filling->room += (size_t)length + 2;
    bool is_set = !filling->sample;
    if (filling->sample && can_build(filling)) {
        char *memory = filling->sample->memory;
        ridl_status status = is_wide ? ridl_set_wstring(memory, at, (const void *)text)
                                     : ridl_set_string_n(memory, at, text, (size_t)length);
        is_set = status == RIDL_OK || raise_status(status);
    }
    Py_XDECREF(encoded);
    return is_set;
}

bool assign_item(struct filling *filling, Type *child, const ridl_field *field, char *at,
                 PyObject *value)
{
    if (child)
        return assign_message(filling, child, at, value);
    if (is_text(field))
        return assign_text(filling, field, at, value);
    if (field->item == RIDL_ITEM_FLOAT32 || field->item == RIDL_ITEM_FLOAT64)
        return assign_float(field, at, value);
    return assign_integer(field, at, value);
}

char *assign_count(struct filling *filling, const ridl_field *field, char *at, size_t count)
{
    if (field->shape == RIDL_SHAPE_ARRAY && count != field->length)
        return (char *)PyErr_Format(PyExc_ValueError, "'%s' takes %u items, not %zu", field->name,
                                    field->length, count);
    if (field->shape == RIDL_SHAPE_ARRAY)
        return at;
    filling->room += RIDL_ROOM(char, count * field->item_size);
    if (!filling->sample)
        return at;
    char *items = can_build(filling) ? ridl_alloc_items(filling->sample->memory, at, count) : NULL;
    if (items || PyErr_Occurred())
        return items;
    return raise_status(field->length && count > field->length ? RIDL_LIMIT : RIDL_NO_ROOM);
}

/* As in `scan.ranges *= 2`, which reads the field, changes it in place and assigns it. */
static bool is_assigned(const Sample *sample, const ridl_field *field, char *at, PyObject *array)
{
    size_t count;
    const char *items = items_at(sample->memory, field, at, &count);
    PyErr_Clear();
    return items && array_is(array, field, items, count);
}

static bool copy_array(struct filling *filling, const ridl_field *field, char *at, PyObject *array,
                       size_t count)
{
    if (!filling->sample)
        return assign_count(filling, field, at, count);
    if (is_assigned(filling->sample, field, at, array))
        return true;
    char *items = array_fits(array, field) ? assign_count(filling, field, at, count) : NULL;
    return items && array_copy_to(array, field, items, count);
}

static bool assign_array(struct filling *filling, const ridl_field *field, char *at,
                         PyObject *value)
{
    size_t count;
    PyObject *array = array_for_field(field, value, &count);
    bool is_set = array && copy_array(filling, field, at, array, count);
    Py_XDECREF(array);
    return is_set;
}

/* Such as Point[] from (N, 3), in one copy. */
static bool assign_rows(struct filling *filling, const ridl_field *field, char *at, PyObject *rows)
{
    ridl_field numbers = *field->type->fields;
    numbers.name = field->name;
    size_t count = (size_t)PySequence_Size(rows);
    char *items = array_fits(rows, &numbers) ? assign_count(filling, field, at, count) : NULL;
    return items && array_copy_to(rows, &numbers, items, count * field->type->field_count);
}

/* Lists of lists are left to NumPy. */
static bool is_flat_list(PyObject *value)
{
    return (PyList_Check(value) || PyTuple_Check(value)) &&
           (PySequence_Fast_GET_SIZE(value) == 0 ||
            !PySequence_Check(PySequence_Fast_GET_ITEM(value, 0)));
}

bool assign_field(struct filling *filling, Type *type, const ridl_field *field, char *at,
                  PyObject *value)
{
    bool takes_room = field->shape == RIDL_SHAPE_SEQUENCE || items_have_handles(field);
    if (!filling->sample && !takes_room)
        return true;
    Type *child = type_child(type, field);
    if (field->shape == RIDL_SHAPE_SINGLE)
        return assign_item(filling, child, field, at, value);
    if (is_number(field) && !is_flat_list(value))
        return assign_array(filling, field, at, value);
    /* Not any iterable: the walk that counts would use it up. */
    if (PyUnicode_Check(value) || !PySequence_Check(value))
        return refuse(field, "a list", value);
    if (!filling->sample && !items_have_handles(field)) {
        Py_ssize_t length = PySequence_Size(value);
        return length >= 0 && assign_count(filling, field, at, (size_t)length);
    }
    if (child && array_is_structured(value)) {
        PyObject *plain = ask_python("_by_name", child, value);
        bool is_set = plain && assign_field(filling, type, field, at, plain);
        Py_XDECREF(plain);
        return is_set;
    }
    if (child && array_has_rows_of(value, field->type))
        return assign_rows(filling, field, at, value);

    PyObject *values = tuple_of(value);
    Py_ssize_t count = values ? PyTuple_GET_SIZE(values) : 0;
    char *items = values ? assign_count(filling, field, at, (size_t)count) : NULL;
    bool is_set = items;
    for (Py_ssize_t i = 0; is_set && i < count; i++)
        is_set =
            assign_item(filling, child, field, member(filling, items, (size_t)i * field->item_size),
                        PyTuple_GET_ITEM(values, i));
    Py_XDECREF(values);
    return is_set;
}

static size_t room_of_struct(const char *message, const ridl_type *type, char *at)
{
    size_t room = 0;
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        size_t count = 1;
        char *items = at + field->offset;
        if (field->shape != RIDL_SHAPE_SINGLE && !(items = items_at(message, field, items, &count)))
            break;
        room += field->shape == RIDL_SHAPE_SEQUENCE ? RIDL_ROOM(char, count * field->item_size) : 0;
        for (; count > 0 && items_have_handles(field); count--, items += field->item_size)
            room += field->type ? room_of_struct(message, field->type, items)
                                : 2 * (size_t)((const ridl_str *)(void *)items)->count + 3;
    }
    return room;
}

static bool copy_message(struct filling *filling, const ridl_type *type, char *at,
                         const Message *source)
{
    if (source->type->type != type && strcmp(source->type->type->hash, type->hash) != 0) {
        PyErr_Format(PyExc_TypeError, "a %s is needed, not this %s", type->name,
                     source->type->type->name);
        return false;
    }
    char *memory = sample_readable(source->sample);
    if (!memory)
        return false;
    if (!filling->sample) {
        filling->room += room_of_struct(memory, type, memory + source->offset);
        return !PyErr_Occurred();
    }
    if (!(type->flags & RIDL_TYPE_HAS_HANDLES)) {
        memmove(at, memory + source->offset, type->size);
        return true;
    }
    if (!can_build(filling))
        return false;
    ridl_status status =
        ridl_copy_part(filling->sample->memory, at, memory, memory + source->offset, type->size);
    return status == RIDL_OK || raise_status(status);
}

static bool assign_by_name(struct filling *filling, Type *type, char *at, PyObject *fields)
{
    bool is_set = true;
    PyObject *name, *value;
    for (Py_ssize_t next = 0; is_set && PyDict_Next(fields, &next, &name, &value);) {
        /* Converting a value may run code that changes the dict. */
        Py_INCREF(name);
        Py_INCREF(value);
        const ridl_field *field = type_field(type, name);
        is_set =
            field && assign_field(filling, type, field, member(filling, at, field->offset), value);
        Py_DECREF(value);
        Py_DECREF(name);
    }
    return is_set;
}

static bool assign_in_order(struct filling *filling, Type *type, char *at, PyObject *values)
{
    bool is_set = PyTuple_GET_SIZE(values) == type->type->field_count;
    if (!is_set)
        PyErr_Format(PyExc_ValueError, "%s has %u fields, and %zd values were given",
                     type->type->name, type->type->field_count, PyTuple_GET_SIZE(values));
    for (uint32_t i = 0; is_set && i < type->type->field_count; i++) {
        const ridl_field *field = &type->type->fields[i];
        is_set = assign_field(filling, type, field, member(filling, at, field->offset),
                              PyTuple_GET_ITEM(values, i));
    }
    return is_set;
}

bool assign_message(struct filling *filling, Type *type, char *at, PyObject *value)
{
    if (Py_IS_TYPE(value, &message_class))
        return copy_message(filling, type->type, at, (Message *)value);
    if (PyDict_Check(value))
        return assign_by_name(filling, type, at, value);
    bool is_mapping =
        PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_MAPPING) ||
        (!PyTuple_Check(value) && !PyList_Check(value) && PyObject_HasAttrString(value, "keys"));
    if (!is_mapping && (PyUnicode_Check(value) || !PySequence_Check(value))) {
        PyErr_Format(PyExc_TypeError, "a %s is made from a message, a dict or a tuple, not %s",
                     type->type->name, Py_TYPE(value)->tp_name);
        return false;
    }
    PyObject *values =
        is_mapping ? PyObject_CallOneArg((PyObject *)&PyDict_Type, value) : PySequence_Tuple(value);
    bool is_set =
        values && (is_mapping ? assign_by_name : assign_in_order)(filling, type, at, values);
    Py_XDECREF(values);
    return is_set;
}
