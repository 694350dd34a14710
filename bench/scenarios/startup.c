/* A camera starts in an empty domain, and then a reader joins it. */
#include "bench/scenarios/paced.h"

enum {
    CAMERA,
    READER
};

static void tally_cold(const struct record *record, const char *stream, struct samples *samples)
{
    (void)stream;
    samples_add(samples,
                (double)(record->tracks[READER].connected - record->tracks[CAMERA].opening));
}

static void tally_connect(const struct record *record, const char *stream, struct samples *samples)
{
    (void)stream;
    const struct track *reader = &record->tracks[READER];
    samples_add(samples, (double)(reader->connected - reader->connecting));
}

static void tally_first(const struct record *record, const char *stream, struct samples *samples)
{
    size_t before = samples->count;
    tally_whole(record, stream, samples);
    samples->count = before + 1;
}

/* The first is overwritten by the last. */
static void tally_later(const struct record *record, const char *stream, struct samples *samples)
{
    size_t before = samples->count;
    tally_whole(record, stream, samples);
    if (samples->count > before + 1)
        samples->values[before] = samples->values[--samples->count];
}

static const struct target targets[] = {
    {.variant = "connect", .limit = 5e6},
    {.subject = "ridl/iceoryx", .variant = "cold", .limit = 1e9},
    {.subject = "ridl/shm", .variant = "cold", .limit = 50e6},
    {.variant = "first frame", .against = ITSELF, .against_variant = "later frames", .limit = 2},
    {0},
};

const struct scenario startup = {
    .name = "startup",
    .summary = "a camera starts in an empty domain, and a reader joins it",
    .shapes = {{.variant = "sleep", .traffic = {FRAME_AT_30HZ}, .wait = WAIT_SLEEP}},
    SOURCE_AND_READERS,
    .series = {{"cold", "cold", "both nodes open and are linked, with no broker up", tally_cold,
                NULL},
               {"connect", "connect", "the reader opens and is linked", tally_connect, NULL},
               {"first frame", "first_frame", "the first whole frame", tally_first, "data"},
               {"later frames", "later_frames", "each of the next five", tally_later, "data"}},
    .targets = targets,
    .depth = 4,
    .whole = true,
    .count = 6,
    .seconds = 8,
    .from_cold = true,
};
