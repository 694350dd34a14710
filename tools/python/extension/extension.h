/* What the files of ridl._core share. All of it is under the GIL unless it says otherwise.
 *
 *   Message, Items, NumPy array -> Sample -> Endpoint -> node, Contract
 *
 * Each arrow is a reference, so memory stays for as long as anything can reach it. */
#ifndef RIDL_TOOLS_PYTHON_EXTENSION_H
#define RIDL_TOOLS_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <ridl/ridl.h>

#include <pthread.h>
#include <stdatomic.h>

#define TYPE_HEAD .ob_base = {.ob_base = {.ob_refcnt = 1}}
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* module.c. The raising calls give NULL. */

/* Not a ridl_status: a Python exception is set. */
#define RAISED ((ridl_status)-1)
/* With the library's last error, unless it is RAISED. */
void *raise_status(ridl_status status);
void *raise_text(ridl_status status, const char *sentence);
/* `name` is a class of ridl.errors, and `format` is PyErr_Format's. */
void *raise_named(const char *name, const char *format, ...);
/* Whether the exception that is set is of that class. */
bool is_raised(const char *name);
PyObject *none_unless_failed(ridl_status status);
PyObject *text_of(const char *text);
/* For "O&": seconds, or None for no limit, to an int64_t of nanoseconds. */
int to_nanoseconds(PyObject *seconds, void *nanoseconds);
/* Likewise, to a size_t. */
int to_size(PyObject *value, void *place);
bool check_argument_count(const char *function, Py_ssize_t given, Py_ssize_t wanted);

/* types.c */

typedef struct Type {
    PyObject ob_base;
    const ridl_type *type;
    PyObject *owner;     /* of the descriptors */
    PyObject *names;     /* of its fields */
    PyObject *indices;   /* each field's name, to its index */
    PyObject *children;  /* for each field, its Type or None */
    PyObject *constants; /* by name */
    ridl_codec *codec;   /* NULL until it is needed */
} Type;

typedef struct Contract {
    PyObject ob_base;
    const ridl_contract *contract;
    PyObject *owner;
    Type *types[RIDL_ROLE_COUNT];
} Contract;

extern PyTypeObject type_class, contract_class;
extern PyMethodDef type_functions[];

/* NULL, with no exception, if there is none. */
const ridl_field *type_find_field(const Type *type, PyObject *name);
/* Likewise, but raises. */
const ridl_field *type_field(const Type *type, PyObject *name);
PyObject *type_decode(Type *type, const void *payload, size_t size);
/* A message, or a part of one, as CDR. */
PyObject *type_encode(PyObject *module, PyObject *object);

static inline Type *type_child(const Type *type, const ridl_field *field)
{
    return field->type ? (Type *)PyTuple_GET_ITEM(type->children, field - type->type->fields)
                       : NULL;
}

static inline bool is_text(const ridl_field *field)
{
    return field->item == RIDL_ITEM_STRING || field->item == RIDL_ITEM_WSTRING;
}

static inline bool is_number(const ridl_field *field)
{
    return !field->type && !is_text(field);
}

static inline bool items_have_handles(const ridl_field *field)
{
    return field->type ? field->type->flags & RIDL_TYPE_HAS_HANDLES : is_text(field);
}

/* node.c */

typedef struct Node {
    PyObject ob_base;
    ridl_node *node;
} Node;

extern PyTypeObject node_class;
PyObject *provider_tuple(const ridl_provider *provider);

/* endpoint.c */

enum end {
    END_PUBLISHER,
    END_SUBSCRIBER,
    END_CLIENT,
    END_SERVER,
    END_WATCHER
};

typedef struct Endpoint {
    PyObject ob_base;
    void *handle; /* NULL once it is closed and has no users */
    enum end end;
    ridl_role role; /* what it loans, unless it is a server */
    Node *node;
    Contract *contract;
    unsigned generation;
    atomic_bool closed;
    atomic_bool is_shared; /* two threads have wanted it at once */
    size_t users;          /* samples, and calls in progress */
    uint32_t holds, max_holds, loans, max_loans;
    size_t last_room;
    /* Whoever has `lock` runs no Python code, and does not wait for the GIL. Others queue at
     * `gate`, so that a thread which waits slice after slice cannot starve them. */
    pthread_mutex_t gate, lock;
    PyObject *weak_references;
} Endpoint;

/* The arguments and results of one call into the library. */
struct task {
    ridl_status (*run)(Endpoint *endpoint, struct task *task); /* perhaps without the GIL */
    int64_t timeout;
    ridl_call call;
    size_t count;
    void *loan;
    const void *message;
    void *details;
    bool may_change; /* the loan, once it has ended */
};

enum manner {
    QUICK = 0,
    BLOCKS = 1,      /* so the GIL is released */
    THREAD_SAFE = 2, /* so `lock` is not taken */
};

extern PyTypeObject endpoint_class;

/* Keeps the handle from being freed until endpoint_leave. Raises if it is closed or inherited. */
bool endpoint_enter(Endpoint *self);
void endpoint_leave(Endpoint *self);
bool endpoint_is_open(const Endpoint *self);
/* These two come between entering and leaving. */
ridl_status endpoint_run(Endpoint *self, struct task *task, unsigned manner);
/* Runs it in slices, between which signals are handled. */
ridl_status endpoint_wait(Endpoint *self, struct task *task, unsigned manner, int64_t timeout);
/* The same, with no first try that keeps the GIL. */
ridl_status endpoint_keep_waiting(Endpoint *self, struct task *task, unsigned manner,
                                  int64_t timeout);
/* After a collection, which may free some: whether `*count` is still at its limit. */
bool is_at_limit(const uint32_t *count, uint32_t limit);

/* options.c: opens the handle. */
bool endpoint_open(Endpoint *self, bool provides, const char *provider, PyObject *options);

/* sample.c */

enum sample_state {
    SAMPLE_COPY,
    SAMPLE_HELD,
    SAMPLE_LOAN,
    SAMPLE_PINNED, /* a loan that has ended, but has arrays */
    SAMPLE_OVER
};

typedef struct Sample {
    PyObject ob_base;
    enum sample_state state;
    char *memory; /* the message; NULL for a goal with no input */
    Type *type;
    Endpoint *endpoint; /* NULL for a copy, and once it is over */
    unsigned busy;      /* accesses that may be running Python code, and must not lose the loan */

    /* A loan's. */
    size_t room;
    ridl_pin pin;
    PyObject *arrays; /* see arrays.c */
    Py_ssize_t prune_at;
    struct Sample *request; /* that it answers */

    /* A request's. */
    ridl_call call;
    bool is_answered;
    struct Sample *answers[RIDL_ROLE_COUNT]; /* its open loans, which are not references */

    void *snapshot; /* during a fork */
    struct Sample *prev, *next;
} Sample;

extern PyTypeObject sample_class;

/* `memory` is the sample's from here on, and is let go of even if this fails. */
Sample *sample_new(enum sample_state state, Endpoint *endpoint, Type *type, const void *memory,
                   ridl_call call);
/* The message, or raises. */
char *sample_readable(const Sample *self);
char *sample_writable(const Sample *self);
/* Gives back all that it has of its endpoint's. */
void sample_let_go(Sample *self);

/* fork.c */

extern unsigned generation; /* one more in a forked child */
extern Sample *shared_samples;
bool fork_prepare(void);

/* message.c */

typedef struct Message {
    PyObject ob_base;
    Sample *sample;
    Type *type; /* the sample's type keeps it */
    size_t offset;
} Message;

extern PyTypeObject message_class, items_class;
extern PyMethodDef message_functions[];

/* Takes the reference to `sample`, which may be NULL after a failure. */
PyObject *message_of(Sample *sample);
/* Raises unless it is one. */
Message *as_message(PyObject *object);
/* `field` is NULL after a failure. */
PyObject *message_get(const Message *self, const ridl_field *field);
bool message_put(const Message *self, const ridl_field *field, PyObject *value);
bool message_allocate(const Message *self, const ridl_field *field, size_t count);
/* What is not urgent is written in ridl.messages. `other` may be NULL. */
PyObject *ask_python(const char *function, void *self, PyObject *other);
PyObject *number_at(ridl_item item, const void *at);
/* The items of an array or a sequence, whose field lies at `at`. */
char *items_at(const char *message, const ridl_field *field, char *at, size_t *count);

static inline bool is_whole(const Message *message)
{
    return message->type == message->sample->type;
}

/* arrays.c: all that knows NumPy */

enum {
    MOST_DIMENSIONS = 4
};

struct shape {
    int count;
    Py_ssize_t lengths[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];
};

bool arrays_prepare(void);
/* A field's bytes, from `start`, seen as another array, which must lie within them. */
PyObject *array_of_field(const Message *message, const ridl_field *field, PyObject *type,
                         size_t start, struct shape *shape);
PyObject *array_of_numbers(Sample *sample, const ridl_field *field, char *items, size_t count);
PyObject *array_view(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
bool array_is_structured(PyObject *value);
/* Whether it is an array with a row of numbers for each `type`, whose fields are all alike. */
bool array_has_rows_of(PyObject *value, const ridl_type *type);
/* A sequence's items, which nothing can change meanwhile. */
PyObject *tuple_of(PyObject *sequence);
PyObject *array_for_field(const ridl_field *field, PyObject *value, size_t *count);
/* Raises unless all of its values fit the field's items. */
bool array_fits(PyObject *array, const ridl_field *field);
/* Whether it is these very items. */
bool array_is(PyObject *array, const ridl_field *field, const char *items, size_t count);
bool array_copy_to(PyObject *array, const ridl_field *field, char *items, size_t count);
/* Raises if a view that was derived from a loan's arrays is alive. `*may_change`: there may
 * be one that NumPy does not count. */
bool arrays_check_views(Sample *loan, bool *may_change);
/* Makes them read-only. False if none is alive. */
bool arrays_freeze(Sample *loan);

/* variables.c: whether its one reference is a variable of the calling code. May run Python code. */
bool is_only_in_a_variable(PyObject *object);

/* images.c */
PyObject *image_view(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *image_allocate(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

/* assign.c. A value is written to `sample`, or with NULL only has its room counted. */

static inline bool overflows_float32(double number)
{
    return isinf((float)number) && !isinf(number);
}

struct filling {
    Sample *sample;
    size_t room;
};

bool assign_message(struct filling *filling, Type *type, char *at, PyObject *value);
bool assign_field(struct filling *filling, Type *type, const ridl_field *field, char *at,
                  PyObject *value);
bool assign_item(struct filling *filling, Type *child, const ridl_field *field, char *at,
                 PyObject *value);
char *assign_count(struct filling *filling, const ridl_field *field, char *at, size_t count);

/* loans.c. `request` is NULL except on a server. */

Sample *loan_new(Endpoint *endpoint, Sample *request, ridl_role role, size_t room);
/* `source` if that is a loan of this kind, or else a new one with `source` and `fields` in it. */
Sample *loan_for(Endpoint *endpoint, Sample *request, ridl_role role, PyObject *source,
                 PyObject *fields);
/* Python can write to it no more. Gives what is to be sent; loan_sent follows. */
void *loan_seal(Sample *loan);
void loan_sent(Sample *loan);
bool loan_discard(Sample *loan);
/* It is no longer among its request's answers. */
void loan_leave_call(const Sample *loan);
/* For a loan that has not been sealed. */
void loan_give_back(Sample *loan);

/* streams.c and calls.c: Endpoint's methods */

PyObject *endpoint_take(Endpoint *self, PyObject *timeout);
PyObject *endpoint_poll(Endpoint *self, PyObject *unused);
PyObject *endpoint_next(Endpoint *self);
PyObject *endpoint_loan(Endpoint *self, PyObject *room);
PyObject *endpoint_publish(Endpoint *self, PyObject *const *arguments, Py_ssize_t count);
PyObject *endpoint_send(Endpoint *self, PyObject *arguments);
PyObject *endpoint_update(Endpoint *self, PyObject *arguments);
PyObject *endpoint_cancel(Endpoint *self, PyObject *call);
void *raise_too_many_holds(const Endpoint *self);

/* calls.c: the methods of a request's Sample */
extern PyMethodDef request_methods[];

/* bag.c */
extern PyTypeObject bag_class;

#endif
