#ifndef RIDL_BENCH_SUBJECTS_ROUDI_H
#define RIDL_BENCH_SUBJECTS_ROUDI_H

#include "bench/subjects/subject.h"

typedef size_t roudi_message_size(const struct stream *stream);

/* Calls sandbox_files, and starts a RouDi there with a pool for each size. Each stream adds to its
 * pool its depth, a hold for each reader and `spare_chunks`. Blocks until RouDi is ready, or skips
 * the subject. RouDi dies with the host. */
void roudi_start(const struct stream *streams, size_t count, roudi_message_size *message_size,
                 uint32_t spare_chunks, const char *folder);

#endif
