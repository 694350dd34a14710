#include "bench/command.h"

static const struct subject *const subjects[] = {
    &floor_subject,
    &ridl_iceoryx_subject,
    &ridl_shm_subject,
    &iceoryx_subject,
};

int main(int argc, char **argv)
{
    return bench_command(argc, argv, subjects, sizeof subjects / sizeof subjects[0]);
}
