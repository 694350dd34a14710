/* Other processes, as /proc shows them. */
#ifndef RIDL_TESTS_SUPPORT_PROCESSES_H
#define RIDL_TESTS_SUPPORT_PROCESSES_H

#include <stdint.h>
#include <sys/types.h>

/* A living child of `parent`: a broker's keeper, or a keeper's RouDi. 0 if there is none, or if
 * `parent` is 0. */
pid_t process_child(pid_t parent);

/* A number from its status file, such as "VmRSS:", which is in KiB. */
int64_t process_status(pid_t pid, const char *field);

int64_t process_descriptors(pid_t pid);

/* Of all its threads, in nanoseconds. */
int64_t process_cpu_time(pid_t pid);

#endif
