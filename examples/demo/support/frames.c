#include "frames.h"

#include <dirent.h>
#include <err.h>
#include <fnmatch.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct decoder {
    FILE *file;
    png_structp png;
    png_infop info;
    uint32_t width, height;
};

static void on_png_error(png_structp png, const char *message)
{
    errx(EXIT_FAILURE, "%s: not a readable PNG: %s", (const char *)png_get_error_ptr(png), message);
}

/* Warnings are about colour profiles and comments, which depth has no use for. */
static void on_png_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

/* Not libpng's simplified API, which would bend the values by a file's gamma. */
static struct decoder decoder_open(char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, path, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        errx(EXIT_FAILURE, "out of memory");
    png_init_io(png, file);
    png_read_info(png, info);

    int bits = png_get_bit_depth(png, info);
    int type = png_get_color_type(png, info);
    if (bits != 16 || type != PNG_COLOR_TYPE_GRAY)
        errx(EXIT_FAILURE, "%s: this PNG is %d-bit %s%s; depth must be 16-bit grey", path, bits,
             type & PNG_COLOR_MASK_COLOR ? "colour" : "grey",
             type & PNG_COLOR_MASK_ALPHA ? " with alpha" : "");
    return (struct decoder){file, png, info, png_get_image_width(png, info),
                            png_get_image_height(png, info)};
}

static void decoder_close(struct decoder *decoder)
{
    png_destroy_read_struct(&decoder->png, &decoder->info, NULL);
    fclose(decoder->file);
}

static char *join(const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        errx(EXIT_FAILURE, "out of memory");
    return path;
}

/* Leaves out hidden files, such as the ._1.png that macOS puts in archives. */
static int is_png(const struct dirent *entry)
{
    return entry->d_type != DT_DIR &&
           fnmatch("*.png", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

struct frames frames_list(const char *folder)
{
    char *inner = join(folder, "depth");
    struct stat status;
    if (stat(inner, &status) == 0 && S_ISDIR(status.st_mode))
        folder = inner;

    struct dirent **entries;
    int count = scandir(folder, &entries, is_png, versionsort);
    if (count < 0)
        err(EXIT_FAILURE, "%s", folder);
    if (count == 0)
        errx(EXIT_FAILURE, "%s: there are no PNG files in this folder", folder);
    struct frames frames = {calloc((size_t)count, sizeof *frames.items), (size_t)count};
    if (!frames.items)
        errx(EXIT_FAILURE, "out of memory");
    for (int i = 0; i < count; i++) {
        char *path = join(folder, entries[i]->d_name);
        struct decoder decoder = decoder_open(path);
        frames.items[i] = (struct frame){path, decoder.width, decoder.height};
        decoder_close(&decoder);
        free(entries[i]);
    }
    free(entries);
    free(inner);
    return frames;
}

void frames_free(struct frames *frames)
{
    for (size_t i = 0; i < frames->count; i++)
        free(frames->items[i].path);
    free(frames->items);
}

void frame_read(const struct frame *frame, double units_per_metre, uint8_t *pixels)
{
    struct decoder decoder = decoder_open(frame->path);
    if (decoder.width != frame->width || decoder.height != frame->height)
        errx(EXIT_FAILURE, "%s: its size has changed since the start", frame->path);
    size_t step = sizeof(uint16_t) * frame->width;
    png_set_swap(decoder.png); /* PNG is big-endian */
    for (int passes = png_set_interlace_handling(decoder.png); passes > 0; passes--)
        for (size_t y = 0; y < frame->height; y++)
            png_read_row(decoder.png, pixels + y * step, NULL);
    png_read_end(decoder.png, NULL);
    decoder_close(&decoder);

    double scale = 1000 / units_per_metre;
    for (size_t at = 0; at < step * frame->height; at += sizeof(uint16_t)) {
        uint16_t value;
        memcpy(&value, pixels + at, sizeof value);
        double rounded = value * scale + 0.5;
        value = rounded < UINT16_MAX + 1 ? (uint16_t)rounded : 0;
        memcpy(pixels + at, &value, sizeof value);
    }
}
