/* Each of these measures one round: ours, and next to it what ours is held against. */
#ifndef RIDL_BENCH_BAGS_FIGURES_H
#define RIDL_BENCH_BAGS_FIGURES_H

#include <stdbool.h>

struct pair {
    double ours, theirs;
};

/* The two sides take turns to go first. */
struct pair measure_encoding(bool ours_first);
struct pair measure_decoding(bool ours_first);
struct pair measure_frames(bool ours_first);
struct pair measure_poses(bool ours_first);
struct pair measure_reading(bool ours_first);
struct pair measure_playing(bool ours_first);
struct pair measure_recording_memory(bool ours_first);
struct pair measure_reading_memory(bool ours_first);
struct pair measure_live_reader(bool ours_first);

/* Runs `measure` for each side. */
static inline struct pair in_turn(double (*measure)(bool ours), bool ours_first)
{
    double first = measure(ours_first), second = measure(!ours_first);
    return ours_first ? (struct pair){first, second} : (struct pair){second, first};
}

#endif
