/* Holds CDR, recording and reading against their targets. docs/bags.md has the method. */
#include "bench/bags/figures.h"
#include "bench/bags/stage.h"
#include "bench/report/statistics.h"

#include <argp.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_ROUNDS = 100
};

static const struct figure {
    const char *name, *unit, *against;
    struct pair (*measure)(bool ours_first);
    bool is_at_most;
    double target;
} figures[] = {
    {"encode", "us", "memcpy", measure_encoding, true, 1.2},
    {"decode", "us", "memcpy", measure_decoding, true, 1.2},
    {"frames", "MB/s", "plain writes", measure_frames, false, 0.8},
    {"poses", "M/s", "the goal", measure_poses, false, 1},
    {"read", "M/s", "rosbags", measure_reading, false, 10},
    {"play", "M/s", "the goal", measure_playing, false, 1},
    {"record-memory", "MB", "a tenth as long", measure_recording_memory, true, 1.1},
    {"read-memory", "MB", "a tenth as long", measure_reading_memory, true, 1.1},
    {"live-p50", "us", "no recorder", measure_live_reader, true, 1.1},
};
#define FIGURES (sizeof figures / sizeof *figures)

struct request {
    const char *folder;
    size_t rounds;
    unsigned chosen; /* a bit for each figure */
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == 'f') {
        request->folder = argument;
    } else if (key == 'r') {
        char *end;
        request->rounds = strtoul(argument, &end, 10);
        if (*end || request->rounds < 1 || request->rounds > MOST_ROUNDS)
            argp_error(state, "--rounds is 1 to %d", MOST_ROUNDS);
    } else if (key == ARGP_KEY_ARG) {
        size_t i = 0;
        while (i < FIGURES && strcmp(figures[i].name, argument) != 0)
            i++;
        if (i == FIGURES)
            argp_error(state, "there is no such figure");
        request->chosen |= 1U << i;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp grammar = {
    .options =
        (const struct argp_option[]){
            {"folder", 'f', "DIR",
             .doc = "On the disk to measure, with 1 GB free (default: /var/tmp)"},
            {"rounds", 'r', "N", .doc = "Of each figure (default: 7)"},
            {0}},
    .parser = parse_option,
    .args_doc = "[FIGURE]...",
    .doc =
        "Measure CDR, recording, reading and playing. The exit status is 1 if a target is missed.\v"
        "The figures are encode, decode, frames, poses, read, play, record-memory, read-memory and "
        "live-p50."};

static bool run_figure(const struct figure *figure, size_t rounds)
{
    double ours[MOST_ROUNDS], theirs[MOST_ROUNDS], ratios[MOST_ROUNDS];
    for (size_t i = 0; i < rounds; i++) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "%s: round %zu of %zu\r", figure->name, i + 1, rounds);
        struct pair pair = figure->measure(i % 2);
        ours[i] = pair.ours;
        theirs[i] = pair.theirs;
        ratios[i] = pair.ours / pair.theirs;
    }
    double ratio = median(ratios, rounds);
    bool holds = figure->is_at_most ? ratio <= figure->target : ratio >= figure->target;
    printf("%-14s %8.4g %8.4g %-5s %-16s %7.2f %7.2f %7.2f  %s %-4g %s\n", figure->name,
           median(ours, rounds), median(theirs, rounds), figure->unit, figure->against, ratio,
           ratios[0], ratios[rounds - 1], figure->is_at_most ? "<=" : ">=", figure->target,
           holds ? "holds" : "MISSED");
    fflush(stdout);
    return holds;
}

int main(int argc, char **argv)
{
    struct request request = {.folder = "/var/tmp", .rounds = 7};
    argp_err_exit_status = 2;
    argp_parse(&grammar, argc, argv, 0, NULL, &request);
    stage_open(request.folder);
    printf("%-14s %8s %8s %-22s %7s %7s %7s  %s\n", "figure", "ours", "against", "", "ratio",
           "least", "most", "target");
    bool all_hold = true;
    for (size_t i = 0; i < FIGURES; i++)
        if (!request.chosen || request.chosen >> i & 1)
            all_hold &= run_figure(&figures[i], request.rounds);
    return all_hold ? EXIT_SUCCESS : EXIT_FAILURE;
}
