#include "tools/ridl/look/picture.h"

#include "tools/ridl/console.h"

#include <ridl/ridl.h>

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <unistd.h>

static const struct encoding {
    const char *name;
    uint32_t format; /* of the file */
    uint32_t pixel_size;
    bool is_depth;
} encodings[] = {
    {"rgb8", PNG_FORMAT_RGB, 3, false},        {"bgr8", PNG_FORMAT_BGR, 3, false},
    {"rgba8", PNG_FORMAT_RGBA, 4, false},      {"bgra8", PNG_FORMAT_BGRA, 4, false},
    {"8UC3", PNG_FORMAT_BGR, 3, false},        {"8UC4", PNG_FORMAT_BGRA, 4, false},
    {"mono8", PNG_FORMAT_GRAY, 1, false},      {"8UC1", PNG_FORMAT_GRAY, 1, false},
    {"mono16", PNG_FORMAT_LINEAR_Y, 2, false}, {"16UC1", PNG_FORMAT_RGB, 2, true},
    {"32FC1", PNG_FORMAT_RGB, 4, true},
};

enum part {
    WIDTH,
    HEIGHT,
    STEP,
    IS_BIG_ENDIAN,
    ENCODING,
    DATA,
    PART_COUNT
};

struct image {
    uint32_t width, height, step;
    bool is_big_endian;
    const struct encoding *encoding;
    const uint8_t *data;
};

static bool find_parts(struct text_value value, const void *places[PART_COUNT])
{
    static const ridl_field wanted[] = {
        [WIDTH] = {.name = "width", .item = RIDL_ITEM_UINT32},
        [HEIGHT] = {.name = "height", .item = RIDL_ITEM_UINT32},
        [STEP] = {.name = "step", .item = RIDL_ITEM_UINT32},
        [IS_BIG_ENDIAN] = {.name = "is_bigendian", .item = RIDL_ITEM_UINT8},
        [ENCODING] = {.name = "encoding", .item = RIDL_ITEM_STRING},
        [DATA] = {.name = "data", .item = RIDL_ITEM_UINT8, .shape = RIDL_SHAPE_SEQUENCE}};
    for (size_t i = 0; i < PART_COUNT; i++) {
        char error[TEXT_ERROR_SIZE];
        struct text_value part = value;
        if (!text_select(&part, wanted[i].name, error) || part.field.item != wanted[i].item ||
            part.field.shape != wanted[i].shape)
            return false;
        places[i] = part.place;
    }
    return true;
}

bool check_picture(struct text_value value)
{
    const void *places[PART_COUNT];
    if (find_parts(value, places))
        return true;
    say("--png needs a sensor_msgs/msg/Image, and %s is not one", value.field.name);
    for (uint32_t i = 0; value.field.type && i < value.field.type->field_count; i++)
        if (find_parts((struct text_value){.field = value.field.type->fields[i]}, places))
            say("its field '%s' is; choose that with --field", value.field.type->fields[i].name);
    return false;
}

static bool read_image(struct text_value value, struct image *image)
{
    const void *places[PART_COUNT];
    if (!find_parts(value, places))
        return false;
    *image =
        (struct image){*(const uint32_t *)places[WIDTH], *(const uint32_t *)places[HEIGHT],
                       *(const uint32_t *)places[STEP], *(const uint8_t *)places[IS_BIG_ENDIAN],
                       .data = ridl_untyped_items(value.message, places[DATA])};
    const char *name = ridl_string(value.message, places[ENCODING]);
    for (size_t i = 0; name && i < COUNT_OF(encodings); i++)
        if (strcmp(encodings[i].name, name) == 0)
            image->encoding = &encodings[i];
    if (!image->encoding || !image->data) {
        say("cannot save the encoding '%s'; these can be:", name ? name : "");
        for (size_t i = 0; i < COUNT_OF(encodings); i++)
            fprintf(stderr, " %s%s", encodings[i].name, i + 1 < COUNT_OF(encodings) ? "" : "\n");
        return false;
    }
    uint32_t size = ((const ridl_str *)places[DATA])->count;
    if (image->width > 0 && image->height > 0 &&
        image->step / image->encoding->pixel_size >= image->width &&
        size / image->height >= image->step)
        return true;
    say("%u bytes are no %u x %u image of %s with a step of %u", size, image->width, image->height,
        name, image->step);
    return false;
}

/* In this machine's byte order, where that matters. */
static void read_pixel(const struct image *image, size_t index, void *pixel)
{
    size_t size = image->encoding->pixel_size;
    const uint8_t *from =
        image->data + index / image->width * image->step + index % image->width * size;
    bool swaps = image->is_big_endian && (image->encoding->is_depth || size == 2);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)pixel)[i] = from[swaps ? size - 1 - i : i];
}

/* Metres; NAN for no reading. */
static double depth_at(const struct image *image, size_t index)
{
    union {
        float metres;
        uint16_t millimetres;
    } pixel = {0};
    read_pixel(image, index, &pixel);
    double depth = image->encoding->pixel_size == 2 ? pixel.millimetres / 1000.0 : pixel.metres;
    return isfinite(depth) && depth > 0 ? depth : NAN;
}

static void colour_depths(const struct image *image, size_t count, uint8_t *colours)
{
    static const double stops[][3] = {
        {220, 40, 30}, {250, 210, 50}, {70, 200, 90}, {40, 180, 230}, {50, 50, 190}};
    double nearest = NAN, furthest = NAN;
    for (size_t i = 0; i < count; i++) {
        nearest = fmin(nearest, depth_at(image, i));
        furthest = fmax(furthest, depth_at(image, i));
    }
    size_t last = COUNT_OF(stops) - 1;
    double scale = furthest > nearest ? (double)last / (furthest - nearest) : 0;
    for (size_t i = 0; i < count; i++) {
        double along = (depth_at(image, i) - nearest) * scale;
        if (isnan(along))
            continue;
        size_t stop = along < (double)last ? (size_t)along : last - 1;
        for (size_t c = 0; c < 3; c++)
            colours[3 * i + c] = (uint8_t)lround(
                stops[stop][c] + (stops[stop + 1][c] - stops[stop][c]) * (along - (double)stop));
    }
    if (isnan(nearest))
        say("no pixel has a reading");
    else
        say("red is %.3g m, and blue %.3g m", nearest, furthest);
}

bool save_picture(struct text_value value, const char *path)
{
    struct image image;
    if (!read_image(value, &image))
        return false;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height,
                     .format = image.encoding->format,
                     .flags = PNG_IMAGE_FLAG_FAST};
    size_t count = (size_t)image.width * image.height;
    uint8_t *pixels = need_memory(calloc(count, PNG_IMAGE_PIXEL_SIZE(png.format)));
    if (image.encoding->is_depth)
        colour_depths(&image, count, pixels);
    for (size_t i = 0; !image.encoding->is_depth && i < count; i++)
        read_pixel(&image, i, pixels + i * image.encoding->pixel_size);

    /* png_image_write_to_file would remove whatever it failed to write to, even a device. */
    FILE *file = strcmp(path, "-") == 0 ? fdopen(dup(STDOUT_FILENO), "w") : fopen(path, "we");
    bool saved = file && png_image_write_to_stdio(&png, file, 0, pixels, 0, NULL);
    saved = file && fclose(file) == 0 && saved;
    if (!saved)
        say("cannot write %s: %s", path, *png.message ? png.message : strerror(errno));
    free(pixels);
    return saved;
}
