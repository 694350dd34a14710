#include "bench/command.h"
#include "bench/subjects/ridl_common.h"

extern const struct subject ridl_ports_subject, iceoryx2_subject, cyclonedds_subject,
    zeromq_subject;

static const struct subject ridl_socket_subject = RIDL_SUBJECT("socket", prepare_ridl);

static const struct subject *const subjects[] = {
    &floor_subject,      &ridl_iceoryx_subject, &ridl_shm_subject,
    &ridl_ports_subject, &ridl_socket_subject,  &iceoryx2_subject,
    &iceoryx_subject,    &cyclonedds_subject,   &zeromq_subject,
};

int main(int argc, char **argv)
{
    return bench_command(argc, argv, subjects, sizeof subjects / sizeof subjects[0]);
}
