#include "options.h"

#include <ridl/status.h>

#include <argp.h>
#include <err.h>
#include <stdlib.h>

static const struct argp_option wait_option = {
    "wait", 'w', "N", 0, "Give up after N seconds without a partner (default 30)", 0};
static const struct argp_option seconds_option = {
    "seconds", 's', "N", 0, "Publish for N seconds (default 5)", 0};

static double positive(struct argp_state *state, const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (*end != '\0' || !(value >= 0.001 && value <= 1e6))
        argp_error(state, "'%s' is not a number from 0.001 to 1000000", text);
    return value;
}

static error_t parse_one(int key, char *text, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'w':
        options->wait = RIDL_MS(1000 * positive(state, text));
        return 0;
    case 's':
        options->seconds = positive(state, text);
        options->seconds_given = true;
        return 0;
    case 'u':
        options->units_per_metre = positive(state, text);
        return 0;
    case 'r':
        options->raw = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse_with_folder(int key, char *text, struct argp_state *state)
{
    if (key != ARGP_KEY_ARG || state->arg_num > 0)
        return parse_one(key, text, state);
    ((struct options *)state->input)->folder = text;
    return 0;
}

static struct options parse(int argc, char **argv, struct argp argp)
{
    argp_program_version = "ridl demo " RIDL_VERSION;
    argp_err_exit_status = 2;
    struct options options = {.wait = RIDL_MS(30000), .seconds = 5, .units_per_metre = 1000};
    if (argp_parse(&argp, argc, argv, 0, NULL, &options) != 0)
        errx(EXIT_FAILURE, "out of memory");
    return options;
}

struct options camera_options(int argc, char **argv)
{
    const struct argp_option table[] = {
        seconds_option,
        wait_option,
        {"units-per-metre", 'u', "N", 0,
         "The PNG value of one metre (default 1000; TUM and ICL-NUIM use 5000)", 0},
        {0}};
    const char *doc =
        "Publishes a moving scene at 30 Hz as robonix/prm/camera/depth (32FC1, metres).\v"
        "With FOLDER, publishes its 16-bit grey PNGs, or those of FOLDER/depth, as "
        "robonix/prm/camera/depth_raw (16UC1, millimetres). They go in natural order, and repeat "
        "to fill the time. Without --seconds, each is sent at least once.";
    return parse(
        argc, argv,
        (struct argp){
            .options = table, .parser = parse_with_folder, .args_doc = "[FOLDER]", .doc = doc});
}

struct options pose_options(int argc, char **argv)
{
    const struct argp_option table[] = {seconds_option, wait_option, {0}};
    const char *doc = "Publishes robonix/hal/localization/pose at 1 kHz.";
    return parse(argc, argv, (struct argp){.options = table, .parser = parse_one, .doc = doc});
}

struct options consumer_options(int argc, char **argv)
{
    const struct argp_option table[] = {
        wait_option,
        {"raw", 'r', NULL, 0, "Read depth_raw, which the camera sends from a folder", 0},
        {0}};
    const char *doc = "Reads depth frames and poses until their providers have gone, and reports.\v"
                      "The exit status is 1 if a stream never came, a sample was lost or a frame "
                      "broke its contract.";
    return parse(argc, argv, (struct argp){.options = table, .parser = parse_one, .doc = doc});
}
