/* From keywords to the library's options, and to an open endpoint. */
#include "tools/python/extension/extension.h"

enum {
    DEFAULT_LOANS = 8,
    DEFAULT_SAMPLE_HOLDS = 8,
    DEFAULT_REPLY_HOLDS = 64, /* one for each call in flight, as asyncio.gather needs */
    DEFAULT_REQUEST_HOLDS = 255,
};

union options {
    ridl_publisher_options publisher;
    ridl_subscriber_options subscriber;
    ridl_client_options client;
    ridl_server_options server;
};

static int to_text(PyObject *value, void *place)
{
    return PyArg_Parse(value, "s", place);
}

static int to_flag(PyObject *value, void *place)
{
    int truth = PyObject_IsTrue(value);
    *(bool *)place = truth > 0;
    return truth >= 0;
}

/* One that is too large stays so, for the library to refuse. */
static int to_count(PyObject *value, void *place)
{
    size_t size;
    int is_good = to_size(value, &size);
    *(uint32_t *)place = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    return is_good;
}

/* To the library, 0 is the default. */
static int to_patience(PyObject *value, void *place)
{
    int64_t *patience = place;
    int is_good = to_nanoseconds(value, patience);
    *patience = *patience ? *patience : -1;
    return is_good;
}

static int to_wait(PyObject *value, void *place)
{
    static const char *const names[] = {
        [RIDL_WAIT_AUTO] = "auto", [RIDL_WAIT_SLEEP] = "sleep", [RIDL_WAIT_SPIN] = "spin"};
    ridl_wait *wait = place;
    for (*wait = RIDL_WAIT_AUTO; PyUnicode_Check(value) && *wait <= RIDL_WAIT_SPIN; ++*wait)
        if (PyUnicode_CompareWithASCIIString(value, names[*wait]) == 0)
            return 1;
    PyErr_Format(PyExc_ValueError, "wait must be 'auto', 'sleep' or 'spin', not %R", value);
    return 0;
}

struct option {
    const char *name;
    int (*convert)(PyObject *value, void *place);
    size_t offset;
};

#define OPTION(end, name, convert)                                                                 \
    {                                                                                              \
#name, convert, offsetof(ridl_##end##_options, name)                                       \
    }
#define COMMON_OPTIONS(end) OPTION(end, transport, to_text), OPTION(end, wait, to_wait)

static const struct {
    const char *name;
    struct option options[11];
} ends[] = {
    [END_PUBLISHER] =
        {"publisher",
         {COMMON_OPTIONS(publisher), OPTION(publisher, depth, to_count),
          OPTION(publisher, history, to_count), OPTION(publisher, max_loans, to_count),
          OPTION(publisher, timeout, to_patience), OPTION(publisher, max_size, to_size),
          OPTION(publisher, max_readers, to_count), OPTION(publisher, alignment, to_count),
          OPTION(publisher, lossless, to_flag)}},
    [END_SUBSCRIBER] = {"subscriber",
                        {COMMON_OPTIONS(subscriber), OPTION(subscriber, lossless, to_flag),
                         OPTION(subscriber, latest_only, to_flag),
                         OPTION(subscriber, depth, to_count),
                         OPTION(subscriber, max_holds, to_count),
                         OPTION(subscriber, max_age, to_nanoseconds)}},
    [END_CLIENT] = {"client",
                    {COMMON_OPTIONS(client), OPTION(client, max_calls, to_count),
                     OPTION(client, max_loans, to_count), OPTION(client, max_holds, to_count),
                     OPTION(client, progress_depth, to_count)}},
    [END_SERVER] = {"server", {COMMON_OPTIONS(server), OPTION(server, max_holds, to_count)}},
    [END_WATCHER] = {.name = "watcher"},
};

static bool read_option(enum end end, PyObject *name, PyObject *value, union options *options)
{
    char known[160] = "";
    for (const struct option *option = ends[end].options; option->name; option++) {
        if (PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, option->name) == 0)
            return value == Py_None || option->convert(value, (char *)options + option->offset);
        size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "", option->name);
    }
    PyErr_Format(PyExc_TypeError, "a %s has no option %R; it has %s", ends[end].name, name, known);
    return false;
}

static uint32_t or_default(uint32_t *value, uint32_t usual)
{
    return *value = *value ? *value : usual;
}

/* Without the GIL. */
static ridl_status open_handle(Endpoint *self, bool provides, const char *provider,
                               union options *options)
{
    ridl_node *node = self->node->node;
    const ridl_contract *contract = self->contract ? self->contract->contract : NULL;
    void *handle = &self->handle;
    switch (self->end) {
    case END_PUBLISHER:
        self->max_loans = or_default(&options->publisher.max_loans, DEFAULT_LOANS);
        return provides
                   ? ridl_provide_publisher(node, contract, &options->publisher, handle)
                   : ridl_connect_publisher(node, contract, provider, &options->publisher, handle);
    case END_SUBSCRIBER:
        self->max_holds = or_default(&options->subscriber.max_holds, DEFAULT_SAMPLE_HOLDS);
        return provides ? ridl_provide_subscriber(node, contract, &options->subscriber, handle)
                        : ridl_connect_subscriber(node, contract, provider, &options->subscriber,
                                                  handle);
    case END_CLIENT:
        self->max_loans = or_default(&options->client.max_loans, DEFAULT_LOANS);
        self->max_holds = or_default(&options->client.max_holds, DEFAULT_REPLY_HOLDS);
        return ridl_connect_client(node, contract, provider, &options->client, handle);
    case END_SERVER:
        self->max_holds = or_default(&options->server.max_holds, DEFAULT_REQUEST_HOLDS);
        self->max_loans = 2 * self->max_holds + DEFAULT_LOANS; /* progress and a result each */
        return ridl_provide_server(node, contract, &options->server, handle);
    default:
        return ridl_watch_providers(node, provider, handle);
    }
}

static enum end end_of(const Contract *contract, bool provides)
{
    if (!contract)
        return END_WATCHER;
    ridl_kind kind = contract->contract->kind;
    if (kind == RIDL_QUERY || kind == RIDL_COMMAND)
        return provides ? END_SERVER : END_CLIENT;
    return provides == (kind == RIDL_OUTPUT_STREAM) ? END_PUBLISHER : END_SUBSCRIBER;
}

bool endpoint_open(Endpoint *self, bool provides, const char *provider, PyObject *options)
{
    self->end = end_of(self->contract, provides);
    bool is_output = self->contract && self->contract->contract->kind == RIDL_OUTPUT_STREAM;
    self->role = is_output ? RIDL_ROLE_OUTPUT : RIDL_ROLE_INPUT;

    union options given;
    memset(&given, 0, sizeof given);
    PyObject *own = PyDict_Copy(options), *name, *value; /* it keeps the texts */
    bool is_good = own;
    for (Py_ssize_t at = 0; is_good && PyDict_Next(own, &at, &name, &value);)
        is_good = read_option(self->end, name, value, &given);
    if (is_good) {
        PyThreadState *thread = PyEval_SaveThread();
        ridl_status status = open_handle(self, provides, provider, &given);
        PyEval_RestoreThread(thread);
        is_good = status == RIDL_OK || raise_status(status);
    }
    Py_XDECREF(own);
    return is_good;
}
