/* Namespaces of a host's own, for peers whose files or ports have fixed names. The machine's own
 * are then never met, and all that the team makes goes with its last process.
 *
 * Each is for a host that has one thread, and skips the subject if the machine denies it. */
#ifndef RIDL_BENCH_SUBJECTS_SANDBOX_H
#define RIDL_BENCH_SUBJECTS_SANDBOX_H

/* Empties /tmp and /dev/shm, but for `folder` and this program's. */
void sandbox_files(const char *folder);

/* Leaves only a loopback interface of its own. */
void sandbox_network(void);

#endif
