/* Learns the pools from RouDi itself, so that no second reading of their file can disagree. */
#ifndef RIDL_KEEPER_SURVEY_H
#define RIDL_KEEPER_SURVEY_H

#include "transport/iceoryx/keeper/pools.h"

/* The survey and then the keeper register under this one name, which makes RouDi forget the
 * survey's port and process id. */
#define KEEPER_RUNTIME_NAME "ridl-keeper"

struct survey {
    char segment_path[256];
    struct pools pools; /* without their counts */
};

/* Runs as a process of its own, because iceoryx has only one way to say that there is no larger
 * pool: it aborts. Exits with 0 once `survey`, in shared memory, is complete. */
_Noreturn void survey_run(struct survey *survey);

/* Where this process has mapped the start of the file at `path`; 0 if it has not. */
uintptr_t survey_find_mapping(const char *path);

#endif
