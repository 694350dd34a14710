/* The part of ridl.images that runs for every frame. Its `_pixel` says what an encoding is. */
#include "tools/python/extension/extension.h"

enum {
    HEIGHT,
    WIDTH,
    STEP,
    IS_BIGENDIAN,
    ENCODING,
    DATA,
    FIELD_COUNT
};

struct image {
    Message *message;
    const ridl_field *fields[FIELD_COUNT];
    PyObject *pixel, *dtype;
    Py_ssize_t channels, channel_size;
};

static bool find_fields(struct image *image, PyObject *object)
{
    static const char *const texts[] = {"height",       "width",    "step",
                                        "is_bigendian", "encoding", "data"};
    static PyObject *names[FIELD_COUNT];
    if (!(image->message = as_message(object)))
        return false;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if ((!names[i] && !(names[i] = PyUnicode_InternFromString(texts[i]))) ||
            !(image->fields[i] = type_field(image->message->type, names[i])))
            return false;
    return true;
}

/* `lookup` gives (dtype, channels, the bytes of a channel). The caller ends `image->pixel`. */
static bool find_pixel(struct image *image, PyObject *lookup, PyObject *encoding, PyObject *order)
{
    image->pixel = PyObject_Vectorcall(lookup, (PyObject *[]){encoding, order}, 2, NULL);
    if (!image->pixel || !(image->dtype = PyTuple_GetItem(image->pixel, 2)))
        return false;
    image->channel_size = PyLong_AsSsize_t(image->dtype);
    image->channels = PyLong_AsSsize_t(PyTuple_GET_ITEM(image->pixel, 1));
    image->dtype = PyTuple_GET_ITEM(image->pixel, 0);
    return !PyErr_Occurred();
}

static bool to_length(PyObject *value, Py_ssize_t *length)
{
    size_t size;
    if (!to_size(value, &size))
        return false;
    *length = (Py_ssize_t)size;
    return size <= UINT32_MAX || raise_named("Limit", "an image cannot measure %zu", size);
}

static PyObject *view_pixels(const struct image *image, const Py_ssize_t sizes[3])
{
    Py_ssize_t pixel_size = image->channels * image->channel_size;
    if (sizes[STEP] < sizes[WIDTH] * pixel_size)
        return PyErr_Format(PyExc_ValueError,
                            "a step of %zd is too short for %zd pixels of %zd bytes", sizes[STEP],
                            sizes[WIDTH], pixel_size);
    struct shape shape = {image->channels == 1 ? 2 : 3,
                          {sizes[HEIGHT], sizes[WIDTH], image->channels},
                          {sizes[STEP], pixel_size, image->channel_size}};
    return array_of_field(image->message, image->fields[DATA], image->dtype, 0, &shape);
}

/* (lookup, message) */
PyObject *image_view(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    struct image image = {0};
    PyObject *values[DATA] = {0};
    Py_ssize_t sizes[3];
    bool is_good = check_argument_count("as_image", count, 2) && find_fields(&image, arguments[1]);
    for (size_t i = 0; is_good && i < DATA; i++)
        is_good = (values[i] = message_get(image.message, image.fields[i])) &&
                  (i > STEP || to_length(values[i], &sizes[i]));
    PyObject *array =
        is_good && find_pixel(&image, arguments[0], values[ENCODING], values[IS_BIGENDIAN])
            ? view_pixels(&image, sizes)
            : NULL;
    for (size_t i = 0; i < DATA; i++)
        Py_XDECREF(values[i]);
    Py_XDECREF(image.pixel);
    return array;
}

static PyObject *lay_out(const struct image *image, PyObject *const *given, Py_ssize_t sizes[3])
{
    sizes[STEP] = sizes[WIDTH] * image->channels * image->channel_size;
    PyObject *step = PyLong_FromSsize_t(sizes[STEP]);
    PyObject *const values[DATA] = {given[0], given[1], step, Py_False, given[2]};
    bool is_set = step;
    for (size_t i = 0; is_set && i < DATA; i++)
        is_set = message_put(image->message, image->fields[i], values[i]);
    Py_XDECREF(step);
    size_t size = (size_t)sizes[HEIGHT] * (size_t)sizes[STEP];
    return is_set && message_allocate(image->message, image->fields[DATA], size)
               ? view_pixels(image, sizes)
               : NULL;
}

/* (lookup, loan, height, width, encoding) */
PyObject *image_allocate(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    struct image image = {0};
    Py_ssize_t sizes[3];
    bool is_good = check_argument_count("alloc_image", count, 5) &&
                   find_fields(&image, arguments[1]) && to_length(arguments[2], &sizes[HEIGHT]) &&
                   to_length(arguments[3], &sizes[WIDTH]) &&
                   find_pixel(&image, arguments[0], arguments[4], Py_False);
    PyObject *array = is_good ? lay_out(&image, arguments + 2, sizes) : NULL;
    Py_XDECREF(image.pixel);
    return array;
}
