/* The sizes of faulty-bench's faults. */
#ifndef RIDL_TESTS_BENCH_FAULTY_H
#define RIDL_TESTS_BENCH_FAULTY_H

enum {
    DELAY_MS = 10,     /* of each message, before or after it is written */
    STALL_MS = 60,     /* of each turn's twentieth */
    BURN_US = 200,     /* of CPU time, for each message; the reader's, if it is lossless */
    RHYTHM_HZ = 200,   /* the steady rate that one subject refuses */
    DROPPED_EVERY = 10 /* a turn's fifth, its fifteenth and so on, unless it is the last */
};

#endif
