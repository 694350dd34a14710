/* Descriptors as Python objects. */
#include "tools/python/extension/extension.h"

enum {
    MOST_SCANNED = 16
};

static void free_contract(PyObject *capsule)
{
    ridl_contract_free(PyCapsule_GetPointer(capsule, NULL));
}

static void free_type(PyObject *capsule)
{
    ridl_type_free(PyCapsule_GetPointer(capsule, NULL));
}

static PyObject *owner_of(const void *descriptor, PyCapsule_Destructor destroy)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a capsule has no const */
    return PyCapsule_New((void *)(uintptr_t)descriptor, NULL, destroy);
}

static Type *type_new(const ridl_type *type, PyObject *owner, PyObject *made);

static bool add_field(Type *self, uint32_t index, PyObject *made)
{
    const ridl_field *field = &self->type->fields[index];
    PyObject *child =
        field->type ? (PyObject *)type_new(field->type, self->owner, made) : Py_NewRef(Py_None);
    PyTuple_SET_ITEM(self->children, index, child);
    PyObject *name = child ? PyUnicode_InternFromString(field->name) : NULL;
    PyTuple_SET_ITEM(self->names, index, name);
    PyObject *number = name ? PyLong_FromUnsignedLong(index) : NULL;
    bool is_added = number && PyDict_SetItem(self->indices, name, number) == 0;
    Py_XDECREF(number);
    return is_added;
}

static PyObject *value_of(const ridl_field *constant)
{
    if (constant->item == RIDL_ITEM_STRING)
        return text_of(*(const char *const *)constant->defaults);
    if (constant->item != RIDL_ITEM_WSTRING)
        return number_at(constant->item, constant->defaults);
    const uint16_t *text = *(const uint16_t *const *)constant->defaults;
    Py_ssize_t length = 0;
    while (text[length])
        length++;
    return PyUnicode_DecodeUTF16((const char *)text, 2 * length, "surrogatepass", &(int){-1});
}

static PyObject *constants_of(const ridl_type *type)
{
    PyObject *all = PyDict_New();
    ridl_field constant;
    for (size_t i = 0; all && ridl_loaded_constant(type, i, &constant); i++) {
        PyObject *value = value_of(&constant);
        if (!value || PyDict_SetItemString(all, constant.name, value) != 0)
            Py_CLEAR(all);
        Py_XDECREF(value);
    }
    return all;
}

/* `made` has the owner's types so far, by name, so that one which is used twice is made once. */
static Type *type_new(const ridl_type *type, PyObject *owner, PyObject *made)
{
    Type *self = (Type *)PyDict_GetItemString(made, type->name);
    if (self)
        return (Type *)Py_NewRef(self);
    if (!(self = (Type *)PyType_GenericAlloc(&type_class, 0)))
        return NULL;
    self->type = type;
    self->owner = Py_NewRef(owner);
    bool is_good = (self->indices = PyDict_New()) && (self->constants = constants_of(type)) &&
                   (self->names = PyTuple_New(type->field_count)) &&
                   (self->children = PyTuple_New(type->field_count)) &&
                   PyDict_SetItemString(made, type->name, (PyObject *)self) == 0;
    for (uint32_t i = 0; is_good && i < type->field_count; i++)
        is_good = add_field(self, i, made);
    if (!is_good)
        Py_CLEAR(self);
    return self;
}

static void type_dealloc(Type *self)
{
    ridl_codec_close(self->codec);
    Py_XDECREF(self->indices);
    Py_XDECREF(self->constants);
    Py_XDECREF(self->names);
    Py_XDECREF(self->children);
    Py_DECREF(self->owner);
    PyObject_Free(self);
}

const ridl_field *type_find_field(const Type *type, PyObject *name)
{
    /* Names in a program's text are interned, as the keys are, and a type has few fields. */
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(type->names) && i < MOST_SCANNED; i++)
        if (PyTuple_GET_ITEM(type->names, i) == name)
            return &type->type->fields[i];
    PyObject *index = PyDict_GetItem(type->indices, name);
    if (index)
        return &type->type->fields[PyLong_AsLong(index)];
    /* A field that is named like a keyword is also `from_`. */
    Py_ssize_t last = PyUnicode_Check(name) ? PyUnicode_GET_LENGTH(name) - 1 : 0;
    if (last < 1 || PyUnicode_READ_CHAR(name, last) != '_' || PyUnicode_READ_CHAR(name, 0) == '_')
        return NULL;
    PyObject *shorter = PyUnicode_Substring(name, 0, last);
    index = shorter ? PyDict_GetItem(type->indices, shorter) : NULL;
    Py_XDECREF(shorter);
    PyErr_Clear();
    return index ? &type->type->fields[PyLong_AsLong(index)] : NULL;
}

const ridl_field *type_field(const Type *type, PyObject *name)
{
    const ridl_field *field = type_find_field(type, name);
    PyObject *names = field ? NULL : PyDict_Keys(type->indices);
    if (names)
        PyErr_Format(PyExc_AttributeError, "%s has no field %R; it has %R", type->type->name, name,
                     names);
    Py_XDECREF(names);
    return field;
}

static ridl_status open_codec(Type *self)
{
    return self->codec ? RIDL_OK : ridl_codec_open(self->type, &self->codec);
}

PyObject *type_decode(Type *type, const void *payload, size_t size)
{
    ridl_heap_message heap = {0};
    ridl_status status = open_codec(type);
    if (status == RIDL_OK)
        status = ridl_cdr_decode_heap(type->codec, payload, size, &heap);
    if (status == RIDL_OK)
        return message_of(sample_new(SAMPLE_COPY, NULL, type, heap.message, 0));
    ridl_free(heap.message);
    return raise_status(status);
}

static PyObject *decode(Type *self, PyObject *payload)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(payload, &buffer, PyBUF_SIMPLE) != 0)
        return NULL;
    PyObject *message = type_decode(self, buffer.buf, (size_t)buffer.len);
    PyBuffer_Release(&buffer);
    return message;
}

PyObject *type_encode(PyObject *module, PyObject *object)
{
    (void)module;
    const Message *message = as_message(object);
    const char *memory = message ? sample_readable(message->sample) : NULL;
    if (!memory)
        return NULL;
    const char *part = memory + message->offset;
    size_t size = 0;
    ridl_status status = open_codec(message->type);
    if (status == RIDL_OK)
        status = ridl_cdr_encode_part(message->type->codec, memory, part, NULL, 0, &size);
    PyObject *bytes = status == RIDL_NO_ROOM ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size)
                                             : raise_status(status);
    if (!bytes)
        return NULL;
    status = ridl_cdr_encode_part(message->type->codec, memory, part, PyBytes_AS_STRING(bytes),
                                  size, &size);
    if (status == RIDL_OK)
        return bytes;
    Py_DECREF(bytes);
    return raise_status(status);
}

/* Frees `text`. */
static PyObject *take_text(char *text)
{
    PyObject *result = text ? text_of(text) : PyErr_NoMemory();
    free(text);
    return result;
}

static PyObject *get_definition(Type *self, void *unused)
{
    (void)unused;
    return take_text(ridl_type_definition(self->type));
}

static PyObject *get_layout(Type *self, void *unused)
{
    (void)unused;
    PyObject *rows = PyTuple_New(self->type->field_count);
    for (uint32_t i = 0; rows && i < self->type->field_count; i++) {
        const ridl_field *field = &self->type->fields[i];
        PyObject *row =
            Py_BuildValue("siiIIO", field->name, field->item, field->shape, field->length,
                          field->offset, PyTuple_GET_ITEM(self->children, i));
        PyTuple_SET_ITEM(rows, i, row);
        if (!row)
            Py_CLEAR(rows);
    }
    return rows ? Py_BuildValue("IN", self->type->size, rows) : NULL;
}

static PyObject *type_repr(Type *self)
{
    return PyUnicode_FromFormat("<ridl.Type %s>", self->type->name);
}

static PyObject *get_name(Type *self, void *unused)
{
    (void)unused;
    return text_of(self->type->name);
}

static PyObject *get_constants(Type *self, void *unused)
{
    (void)unused;
    return PyDictProxy_New(self->constants);
}

static PyObject *get_hash(Type *self, void *unused)
{
    (void)unused;
    return text_of(self->type->hash);
}

static PyMethodDef type_methods[] = {
    {"decode", METHOD(decode), METH_O, "A message on the heap, from its CDR."}, {0}};

static PyGetSetDef type_attributes[] = {{.name = "name", .get = (getter)get_name},
                                        {.name = "hash", .get = (getter)get_hash},
                                        {.name = "constants", .get = (getter)get_constants},
                                        {.name = "definition", .get = (getter)get_definition},
                                        {.name = "_layout", .get = (getter)get_layout},
                                        {0}};

PyTypeObject type_class = {
    TYPE_HEAD,
    .tp_name = "ridl.Type",
    .tp_doc = "A message type.",
    .tp_basicsize = sizeof(Type),
    .tp_dealloc = (destructor)type_dealloc,
    .tp_repr = (reprfunc)type_repr,
    .tp_methods = type_methods,
    .tp_getset = type_attributes,
};

static PyObject *load_type(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name, *text = NULL;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "s|z#", &name, &text, &length))
        return NULL;
    const ridl_type *type;
    ridl_status status =
        text ? ridl_type_parse(name, text, (size_t)length, &type) : ridl_type_load(name, &type);
    PyObject *owner = status == RIDL_OK ? owner_of(type, free_type) : raise_status(status);
    PyObject *made = owner ? PyDict_New() : NULL;
    Type *self = made ? type_new(type, owner, made) : NULL;
    Py_XDECREF(made);
    Py_XDECREF(owner);
    return (PyObject *)self;
}

static void contract_dealloc(Contract *self)
{
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        Py_XDECREF(self->types[role]);
    Py_XDECREF(self->owner);
    PyObject_Free(self);
}

static PyObject *contract_new(PyTypeObject *class, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    const char *id, *provider = NULL;
    Node *node = NULL;
    if (!PyArg_ParseTuple(arguments, "s|O!z", &id, &node_class, &node, &provider))
        return NULL;
    const ridl_contract *contract;
    PyThreadState *thread = PyEval_SaveThread();
    ridl_status status = ridl_contract_load(node ? node->node : NULL, id, provider, &contract);
    PyEval_RestoreThread(thread);
    PyObject *owner = status == RIDL_OK ? owner_of(contract, free_contract) : raise_status(status);
    PyObject *made = owner ? PyDict_New() : NULL;
    Contract *self = made ? (Contract *)PyType_GenericAlloc(class, 0) : NULL;
    if (self) {
        self->contract = contract;
        self->owner = Py_NewRef(owner);
    }
    for (size_t role = 0; self && role < RIDL_ROLE_COUNT; role++)
        if (contract->types[role] &&
            !(self->types[role] = type_new(contract->types[role], owner, made)))
            Py_CLEAR(self);
    Py_XDECREF(made);
    Py_XDECREF(owner);
    return (PyObject *)self;
}

static PyObject *type_or_none(const Contract *self, ridl_role role)
{
    return self->types[role] ? (PyObject *)self->types[role] : Py_None;
}

static PyObject *describe(Contract *self, PyObject *unused)
{
    (void)unused;
    const ridl_contract *contract = self->contract;
    PyObject *annotations = PyList_New(0);
    for (uint32_t i = 0; annotations && i < contract->annotation_count; i++) {
        const ridl_annotation *one = &contract->annotations[i];
        PyObject *row = Py_BuildValue("zzzz", one->field, one->key, one->parameter, one->value);
        if (!row || PyList_Append(annotations, row) != 0)
            Py_CLEAR(annotations);
        Py_XDECREF(row);
    }
    if (!annotations)
        return NULL;
    return Py_BuildValue("si(II)(OOO)NN", contract->id, contract->kind, contract->major_version,
                         contract->minor_version, type_or_none(self, RIDL_ROLE_INPUT),
                         type_or_none(self, RIDL_ROLE_OUTPUT), type_or_none(self, RIDL_ROLE_RESULT),
                         annotations, take_text(ridl_contract_text(contract)));
}

static PyMethodDef contract_methods[] = {{"describe", METHOD(describe), METH_NOARGS, NULL}, {0}};

PyTypeObject contract_class = {
    TYPE_HEAD,
    .tp_name = "ridl._core.Contract",
    .tp_basicsize = sizeof(Contract),
    .tp_new = contract_new,
    .tp_dealloc = (destructor)contract_dealloc,
    .tp_methods = contract_methods,
};

PyMethodDef type_functions[] = {
    {"load_type", load_type, METH_VARARGS,
     "The type of this name: from its complete definition, or else RIDL_PATH and the catalog."},
    {"to_cdr", type_encode, METH_O, "A message as CDR, the bytes that ROS 2 sends and records."},
    {0},
};
