/* The camera with a folder of PNGs. */
#include "tests/examples/program.h"
#include "tests/support/domain.h"

#include <criterion/criterion.h>

#include <limits.h>
#include <png.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

TestSuite(frames, .init = programs_open, .fini = test_domain_close, .timeout = 60);

enum {
    WIDTH = 13,
    HEIGHT = 9
};

static struct program camera, consumer;
static char checksums[128] = "CRC-32    ";

struct picture {
    unsigned first, step; /* pixel i is first + i * step */
    int bits, colour_type, interlace;
};

static struct picture depth(unsigned first, unsigned step)
{
    return (struct picture){first, step, 16, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE};
}

static void fill(uint16_t *values, struct picture picture)
{
    for (unsigned i = 0; i < WIDTH * HEIGHT; i++)
        values[i] = (uint16_t)(picture.first + i * picture.step);
}

/* Each file states a gamma, which must not change the depths. */
static void write_png(const char *path, struct picture picture)
{
    uint16_t values[4 * WIDTH * HEIGHT] = {0};
    fill(values, picture);
    png_bytep rows[HEIGHT];
    for (size_t y = 0; y < HEIGHT; y++)
        rows[y] = (png_bytep)&values[y * WIDTH];

    FILE *file = fopen(path, "wb");
    cr_assert(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, WIDTH, HEIGHT, picture.bits, picture.colour_type, picture.interlace,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_gAMA(png, info, 1 / 2.2);
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void write_text(const char *path)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs("not a picture\n", file) >= 0 && fclose(file) == 0);
}

static void expect_frame(struct picture picture)
{
    uint16_t values[WIDTH * HEIGHT];
    fill(values, picture);
    size_t used = strlen(checksums);
    snprintf(checksums + used, sizeof checksums - used, " %08lx",
             crc32(0, (const Bytef *)values, sizeof values));
}

static void stream(const char *folder, const char *option)
{
    struct program pose;
    program_start(&consumer, "demo-consumer", "--raw");
    program_start(&pose, "demo-pose", BRIEFLY);
    program_start(&camera, "demo-camera", BRIEFLY, folder, option);
    program_finish(&camera, 0, "providing ridl-depth_raw");
    program_finish(&pose, 0, "providing");
    program_finish(&consumer, 0, checksums);
    cr_assert_eq(strstr(consumer.output, checksums)[strlen(checksums)], '\n', "%s",
                 consumer.output);
    assert_printed(&consumer, " 6 received, 0 lost");
}

static void assert_refused(const char *folder, const char *words)
{
    program_start(&camera, "demo-camera", folder);
    program_finish(&camera, 1, words);
}

Test(frames, pngs_arrive_exactly_and_in_natural_order)
{
    struct picture interlaced = depth(300, 7);
    interlaced.interlace = PNG_INTERLACE_ADAM7;
    write_png("frame 10.png", depth(65000, 4));
    write_png("frame 9.PNG", interlaced);
    write_png("frame 1.png", depth(0, 257));
    write_text("depth.txt");
    write_text("._frame 1.png");
    cr_assert(mkdir("old.png", 0700) == 0);

    expect_frame(depth(0, 257));
    expect_frame(interlaced);
    expect_frame(depth(65000, 4));
    stream(".", NULL);
    assert_printed(&consumer, "13x9 16UC1");
}

Test(frames, a_tum_sequence_is_found_ordered_and_scaled_to_millimetres)
{
    cr_assert(mkdir("depth", 0700) == 0);
    write_png("depth/1305031103.000512.png", depth(15000, 5));
    write_png("depth/1305031102.160407.png", depth(10000, 5));
    write_png("depth/1305031102.094040.png", depth(4999, 5));
    for (unsigned metres = 1; metres <= 3; metres++)
        expect_frame(depth(metres * 1000, 1));
    stream(".", "--units-per-metre=5000");
}

Test(frames, a_depth_too_far_for_16_bits_becomes_no_reading)
{
    write_png("far.png", depth(20000, 1));
    expect_frame(depth(0, 0));
    stream(".", "--units-per-metre=256");
}

Test(frames, a_folder_that_will_not_do_is_refused_with_the_reason)
{
    assert_refused("absent", "absent: No such file or directory");
    assert_refused(".", "no PNG files");
    write_png("1.png", depth(1, 1));
    write_png("2.png", (struct picture){.bits = 8, .colour_type = PNG_COLOR_TYPE_GRAY});
    assert_refused(".", "2.png: this PNG is 8-bit grey;");
    write_png("2.png", (struct picture){.bits = 16, .colour_type = PNG_COLOR_TYPE_RGB});
    assert_refused(".", "2.png: this PNG is 16-bit colour;");
    write_text("2.png");
    assert_refused(".", "2.png: not a readable PNG");
}

Test(frames, a_png_that_is_cut_short_is_never_sent)
{
    write_png("1.png", depth(1, 251));
    struct stat status;
    cr_assert(stat("1.png", &status) == 0 && truncate("1.png", status.st_size - 20) == 0);
    program_start(&consumer, "demo-consumer", "--raw");
    assert_refused(".", "1.png: not a readable PNG");
    struct program pose;
    program_start(&pose, "demo-pose", BRIEFLY);
    program_finish(&pose, 0, "providing");
    program_finish(&consumer, 1, "demo-consumer: depth: ");
    cr_assert_null(strstr(consumer.output, "16UC1"), "%s", consumer.output);
}

Test(frames, the_corpus_frames_arrive_with_their_checksums)
{
    const char *corpus = getenv("RIDL_CORPUS");
    if (!corpus || !*corpus) {
        test_domain_close(); /* a skipped test gets no .fini */
        cr_skip_test("RIDL_CORPUS is not set");
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/frames", corpus);
    snprintf(checksums, sizeof checksums, "d0eb528d 4281c269 a198f0d7 d5fe2b34 eae95b01");
    stream(folder, NULL);
    assert_printed(&consumer, "640x480 16UC1");
}
