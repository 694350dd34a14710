/* Messages, and sequences of strings or messages, read where they lie. */
#include "tools/python/extension/extension.h"

typedef struct Items {
    PyObject ob_base;
    Sample *sample;
    Type *child; /* NULL for strings */
    const ridl_field *field;
    size_t offset;
    Py_ssize_t count;
} Items;

static PyObject *message_new(Sample *sample, Type *type, size_t offset)
{
    Message *self = PyObject_New(Message, &message_class);
    if (self) {
        self->sample = (Sample *)Py_NewRef(sample);
        self->type = type;
        self->offset = offset;
    }
    return (PyObject *)self;
}

PyObject *message_of(Sample *sample)
{
    PyObject *message = sample ? message_new(sample, sample->type, 0) : NULL;
    Py_XDECREF(sample);
    return message;
}

Message *as_message(PyObject *object)
{
    if (Py_IS_TYPE(object, &message_class))
        return (Message *)object;
    PyErr_Format(PyExc_TypeError, "a message is needed, not %s", Py_TYPE(object)->tp_name);
    return NULL;
}

char *items_at(const char *message, const ridl_field *field, char *at, size_t *count)
{
    bool is_handle = field->shape == RIDL_SHAPE_SEQUENCE;
    *count = is_handle ? ((const ridl_str *)(void *)at)->count : field->length;
    char *items = is_handle && *count ? ridl_untyped_items(message, at) : at;
    return items ? items : raise_status(RIDL_INVALID);
}

static PyObject *read_text(const char *message, const ridl_field *field, const void *at)
{
    Py_ssize_t length = ((const ridl_str *)at)->count;
    const char *text = length ? ridl_untyped_items(message, at) : "";
    int order = PY_LITTLE_ENDIAN ? -1 : 1;
    if (!text)
        return raise_status(RIDL_INVALID);
    return field->item == RIDL_ITEM_STRING
               ? PyUnicode_DecodeUTF8(text, length, "surrogateescape")
               : PyUnicode_DecodeUTF16(text, 2 * length, "surrogatepass", &order);
}

PyObject *number_at(ridl_item item, const void *at)
{
    switch (item) {
    case RIDL_ITEM_BOOL:
        return PyBool_FromLong(*(const uint8_t *)at);
    case RIDL_ITEM_INT8:
        return PyLong_FromLong(*(const int8_t *)at);
    case RIDL_ITEM_INT16:
        return PyLong_FromLong(*(const int16_t *)at);
    case RIDL_ITEM_UINT16:
        return PyLong_FromLong(*(const uint16_t *)at);
    case RIDL_ITEM_INT32:
        return PyLong_FromLong(*(const int32_t *)at);
    case RIDL_ITEM_UINT32:
        return PyLong_FromLong(*(const uint32_t *)at);
    case RIDL_ITEM_INT64:
        return PyLong_FromLongLong(*(const int64_t *)at);
    case RIDL_ITEM_UINT64:
        return PyLong_FromUnsignedLongLong(*(const uint64_t *)at);
    case RIDL_ITEM_FLOAT32:
        return PyFloat_FromDouble(*(const float *)at);
    case RIDL_ITEM_FLOAT64:
        return PyFloat_FromDouble(*(const double *)at);
    default:
        return PyLong_FromLong(*(const uint8_t *)at);
    }
}

static PyObject *read_item(Sample *sample, Type *child, const ridl_field *field, size_t offset)
{
    if (child)
        return message_new(sample, child, offset);
    const void *at = sample->memory + offset;
    return is_text(field) ? read_text(sample->memory, field, at) : number_at(field->item, at);
}

static PyObject *read_many(const Message *self, const ridl_field *field, size_t offset)
{
    Sample *sample = self->sample;
    size_t count;
    char *at = items_at(sample->memory, field, sample->memory + offset, &count);
    if (!at)
        return NULL;
    if (is_number(field))
        return array_of_numbers(sample, field, at, count);
    Items *items = PyObject_New(Items, &items_class);
    if (items) {
        items->sample = (Sample *)Py_NewRef(sample);
        items->child = type_child(self->type, field);
        items->field = field;
        items->offset = (size_t)(at - sample->memory);
        items->count = (Py_ssize_t)count;
    }
    return (PyObject *)items;
}

PyObject *message_get(const Message *self, const ridl_field *field)
{
    if (!field || !sample_readable(self->sample))
        return NULL;
    size_t offset = self->offset + field->offset;
    self->sample->busy++;
    PyObject *value = field->shape == RIDL_SHAPE_SINGLE
                          ? read_item(self->sample, type_child(self->type, field), field, offset)
                          : read_many(self, field, offset);
    self->sample->busy--;
    return value;
}

static PyObject *message_subscript(Message *self, PyObject *name)
{
    return message_get(self, type_field(self->type, name));
}

static PyObject *message_getattr(Message *self, PyObject *name)
{
    const ridl_field *field = type_find_field(self->type, name);
    if (field)
        return message_get(self, field);
    PyObject *constant = PyDict_GetItem(self->type->constants, name);
    if (constant)
        return Py_NewRef(constant);
    if (PyUnicode_GET_LENGTH(name) && PyUnicode_READ_CHAR(name, 0) == '_')
        return PyObject_GenericGetAttr((PyObject *)self, name);
    return message_subscript(self, name);
}

static char *writable_for(const Sample *sample, const PyObject *value)
{
    if (!value)
        PyErr_SetString(PyExc_TypeError, "a field or an item cannot be deleted");
    return value ? sample_writable(sample) : NULL;
}

bool message_put(const Message *self, const ridl_field *field, PyObject *value)
{
    char *memory = field ? writable_for(self->sample, value) : NULL;
    if (!memory)
        return false;
    self->sample->busy++;
    bool is_set = assign_field(&(struct filling){.sample = self->sample}, self->type, field,
                               memory + self->offset + field->offset, value);
    self->sample->busy--;
    return is_set;
}

static int message_set(Message *self, PyObject *name, PyObject *value)
{
    return message_put(self, type_field(self->type, name), value) ? 0 : -1;
}

static void message_dealloc(Message *self)
{
    Py_DECREF(self->sample);
    PyObject_Free(self);
}

PyObject *ask_python(const char *function, void *self, PyObject *other)
{
    PyObject *module = PyImport_ImportModule("ridl.messages");
    PyObject *result =
        module ? PyObject_CallMethod(module, function, other ? "OO" : "(O)", self, other) : NULL;
    Py_XDECREF(module);
    return result;
}

static PyObject *describe(PyObject *self)
{
    return ask_python("_describe", self, NULL);
}

static PyObject *compare(PyObject *self, PyObject *other, int operation)
{
    if (operation != Py_EQ && operation != Py_NE)
        Py_RETURN_NOTIMPLEMENTED;
    return ask_python(operation == Py_EQ ? "_equal" : "_differ", self, other);
}

static PyObject *reduce(PyObject *self, PyObject *unused)
{
    (void)unused;
    return ask_python("_reduce", self, NULL);
}

static PyObject *list_fields(Message *self, PyObject *unused)
{
    (void)unused;
    return PyDict_Keys(self->type->indices);
}

/* Not as a clone, or each header that is kept would keep a whole image. */
static PyObject *copy_part(Message *self)
{
    PyObject *bytes = type_encode(NULL, (PyObject *)self);
    PyObject *part =
        bytes ? type_decode(self->type, PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes))
              : NULL;
    Py_XDECREF(bytes);
    return part;
}

static PyObject *copy(Message *self, PyObject *unused)
{
    (void)unused;
    if (!is_whole(self))
        return copy_part(self);
    const char *memory = sample_readable(self->sample);
    void *clone = memory ? ridl_clone_message(memory) : NULL;
    if (!clone)
        return memory ? PyErr_NoMemory() : NULL;
    return message_of(sample_new(SAMPLE_COPY, NULL, self->type, clone, 0));
}

static PyObject *enter(Message *self, PyObject *unused)
{
    (void)unused;
    const Sample *sample = self->sample;
    if (sample->state == SAMPLE_LOAN && sample->endpoint->end == END_PUBLISHER && is_whole(self))
        return Py_NewRef(self);
    return PyErr_Format(PyExc_TypeError, "only a publisher's loan can begin a `with` block");
}

static PyObject *leave(Message *self, PyObject *const *arguments, Py_ssize_t count)
{
    Sample *loan = self->sample;
    if (!check_argument_count("__exit__", count, 3))
        return NULL;
    if (loan->state != SAMPLE_LOAN)
        Py_RETURN_NONE;
    if (arguments[0] != Py_None)
        return !endpoint_is_open(loan->endpoint) || loan_discard(loan) ? Py_NewRef(Py_None) : NULL;
    Endpoint *publisher = (Endpoint *)Py_NewRef(loan->endpoint);
    PyObject *result = endpoint_publish(publisher, (PyObject *[]){(PyObject *)self, Py_None}, 2);
    Py_DECREF(publisher);
    return result;
}

static PyMethodDef message_methods[] = {
    {"__dir__", METHOD(list_fields), METH_NOARGS, NULL},
    {"__copy__", METHOD(copy), METH_NOARGS, NULL},
    {"__deepcopy__", METHOD(copy), METH_O, NULL},
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {"__enter__", METHOD(enter), METH_NOARGS, NULL},
    {"__exit__", METHOD(leave), METH_FASTCALL, NULL},
    {0},
};

static PyMappingMethods message_mapping = {.mp_subscript = (binaryfunc)message_subscript,
                                           .mp_ass_subscript = (objobjargproc)message_set};

PyTypeObject message_class = {
    TYPE_HEAD,
    .tp_name = "ridl.Message",
    .tp_doc = "A message, or a part of one. Its attributes are its fields.",
    .tp_basicsize = sizeof(Message),
    .tp_dealloc = (destructor)message_dealloc,
    .tp_getattro = (getattrofunc)message_getattr,
    .tp_setattro = (setattrofunc)message_set,
    .tp_as_mapping = &message_mapping,
    .tp_repr = describe,
    .tp_richcompare = compare,
    .tp_methods = message_methods,
};

static Py_ssize_t items_length(Items *self)
{
    return self->count;
}

static bool find_item(const Items *self, Py_ssize_t index, size_t *offset)
{
    bool is_there = index >= 0 && index < self->count;
    if (!is_there)
        PyErr_Format(PyExc_IndexError, "'%s' has %zd items", self->field->name, self->count);
    *offset = self->offset + (size_t)index * self->field->item_size;
    return is_there;
}

static PyObject *items_get(Items *self, Py_ssize_t index)
{
    size_t offset;
    if (!find_item(self, index, &offset) || !sample_readable(self->sample))
        return NULL;
    self->sample->busy++;
    PyObject *item = read_item(self->sample, self->child, self->field, offset);
    self->sample->busy--;
    return item;
}

static int items_set(Items *self, Py_ssize_t index, PyObject *value)
{
    size_t offset;
    char *memory = find_item(self, index, &offset) ? writable_for(self->sample, value) : NULL;
    if (!memory)
        return -1;
    self->sample->busy++;
    bool is_set = assign_item(&(struct filling){.sample = self->sample}, self->child, self->field,
                              memory + offset, value);
    self->sample->busy--;
    return is_set ? 0 : -1;
}

static PyObject *items_subscript(Items *self, PyObject *key)
{
    if (PySlice_Check(key))
        return ask_python("_slice", self, key);
    Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    return index == -1 && PyErr_Occurred() ? NULL : PySequence_GetItem((PyObject *)self, index);
}

static PyObject *items_index(PyObject *self, PyObject *value)
{
    Py_ssize_t index = PySequence_Index(self, value);
    return index < 0 ? NULL : PyLong_FromSsize_t(index);
}

static PyObject *items_count(PyObject *self, PyObject *value)
{
    Py_ssize_t count = PySequence_Count(self, value);
    return count < 0 ? NULL : PyLong_FromSsize_t(count);
}

static PyMethodDef items_methods[] = {
    {"index", items_index, METH_O, NULL},
    {"count", items_count, METH_O, NULL},
    {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, NULL},
    {0}};
static PySequenceMethods items_sequence = {.sq_length = (lenfunc)items_length,
                                           .sq_item = (ssizeargfunc)items_get,
                                           .sq_ass_item = (ssizeobjargproc)items_set};
static PyMappingMethods items_mapping = {.mp_subscript = (binaryfunc)items_subscript};

_Static_assert(offsetof(Items, sample) == offsetof(Message, sample), "they share message_dealloc");

PyTypeObject items_class = {
    TYPE_HEAD,
    .tp_name = "ridl.Items",
    .tp_doc = "The strings or messages of an array or a sequence.",
    .tp_basicsize = sizeof(Items),
    .tp_dealloc = (destructor)message_dealloc,
    .tp_as_sequence = &items_sequence,
    .tp_as_mapping = &items_mapping,
    .tp_iter = PySeqIter_New,
    .tp_repr = describe,
    .tp_richcompare = compare,
    .tp_methods = items_methods,
};

static PyObject *type_of(PyObject *module, PyObject *object)
{
    (void)module;
    const Message *message = as_message(object);
    return message ? Py_NewRef(message->type) : NULL;
}

static PyObject *info(PyObject *module, PyObject *object)
{
    (void)module;
    const Message *message = as_message(object);
    if (!message)
        return NULL;
    const Endpoint *endpoint = message->sample->endpoint;
    if (!endpoint || endpoint->end != END_SUBSCRIBER || endpoint->generation != generation)
        return raise_named("Invalid",
                           "only a sample that this process took from a stream has info");
    ridl_sample_info found = ridl_info(endpoint->handle, message->sample->memory);
    return Py_BuildValue("KKLs", (unsigned long long)found.sequence, (unsigned long long)found.lost,
                         (long long)found.publish_time, found.sender);
}

static PyObject *has_ended(PyObject *module, PyObject *object)
{
    (void)module;
    const Message *message = as_message(object);
    return message ? PyBool_FromLong(message->sample->state > SAMPLE_LOAN) : NULL;
}

static PyObject *discard(PyObject *module, PyObject *object)
{
    (void)module;
    const Message *message = as_message(object);
    return message && loan_discard(message->sample) ? Py_NewRef(Py_None) : NULL;
}

static char *sequence_handle(const Message *self, const ridl_field *field)
{
    if (field->shape != RIDL_SHAPE_SEQUENCE)
        return (char *)PyErr_Format(PyExc_TypeError, "'%s' is not a sequence", field->name);
    char *memory = sample_writable(self->sample);
    return memory ? memory + self->offset + field->offset : NULL;
}

bool message_allocate(const Message *self, const ridl_field *field, size_t count)
{
    char *handle = sequence_handle(self, field);
    return handle && assign_count(&(struct filling){.sample = self->sample}, field, handle, count);
}

/* Not with ridl_truncate, which reuses the room: an array may still cover that. */
static bool message_truncate(const Message *self, const ridl_field *field, size_t count)
{
    char *handle = sequence_handle(self, field);
    if (!handle)
        return false;
    uint32_t *length = (void *)(handle + offsetof(ridl_str, count));
    if (count > *length)
        return raise_named("Limit", "'%s' has %u items, and cannot be truncated to %zu",
                           field->name, *length, count);
    *length = (uint32_t)count;
    return true;
}

static PyObject *resize(PyObject *arguments,
                        bool (*how)(const Message *, const ridl_field *, size_t))
{
    Message *message;
    PyObject *name;
    size_t count;
    if (!PyArg_ParseTuple(arguments, "O!UO&", &message_class, &message, &name, to_size, &count))
        return NULL;
    const ridl_field *field = type_field(message->type, name);
    return field && how(message, field, count) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *allocate(PyObject *module, PyObject *arguments)
{
    (void)module;
    return resize(arguments, message_allocate);
}

static PyObject *shorten(PyObject *module, PyObject *arguments)
{
    (void)module;
    return resize(arguments, message_truncate);
}

PyMethodDef message_functions[] = {
    {"type_of", type_of, METH_O, "A message's type."},
    {"info", info, METH_O, NULL},
    {"has_ended", has_ended, METH_O, NULL},
    {"discard", discard, METH_O, "Ends a loan unsent."},
    {"allocate", allocate, METH_VARARGS, NULL},
    {"truncate", shorten, METH_VARARGS, "Shortens a loan's sequence to `count` items."},
    {"view_image", METHOD(image_view), METH_FASTCALL, NULL},
    {"allocate_image", METHOD(image_allocate), METH_FASTCALL, NULL},
    {"view", METHOD(array_view), METH_FASTCALL, NULL},
    {0},
};
