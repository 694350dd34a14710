#include "transport/iceoryx/keeper/survey.h"

#include <iceoryx_binding_c/chunk.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>

#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uintptr_t survey_find_mapping(const char *path)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return 0;
    uintptr_t start = 0;
    char line[512];
    while (!start && fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        const char *mapped = strchr(line, '/');
        if (mapped && strcmp(mapped, path) == 0)
            start = strtoul(line, NULL, 16);
    }
    fclose(maps);
    return start;
}

static void finish(int signal_number)
{
    (void)signal_number;
    _Exit(EXIT_SUCCESS);
}

/* The first loan from a pool is its first chunk, whose header starts with the chunk's size. */
static bool measure_pool(iox_pub_t publisher, uintptr_t segment, uint32_t size, struct pool *pool)
{
    void *payload;
    if (iox_pub_loan_chunk(publisher, &payload, size) != AllocationResult_SUCCESS)
        return false;
    const char *header = (const char *)iox_chunk_header_from_user_payload(payload);
    memcpy(&pool->chunk_size, header, sizeof pool->chunk_size);
    pool->size = pool->chunk_size - (uint32_t)((const char *)payload - header);
    pool->start = (uintptr_t)header - segment;
    iox_pub_release_chunk(publisher, payload);
    return true;
}

void survey_run(struct survey *survey)
{
    iox_runtime_init(KEEPER_RUNTIME_NAME);

    /* A segment is named after the group that may write it. */
    const struct group *group = getgrgid(getegid());
    snprintf(survey->segment_path, sizeof survey->segment_path, "/dev/shm/%s",
             group ? group->gr_name : "");
    uintptr_t segment = survey_find_mapping(survey->segment_path);
    if (!segment) {
        fputs("there is no segment without a reader or writer group\n", stderr);
        _Exit(EXIT_FAILURE);
    }

    iox_pub_storage_t storage;
    iox_pub_t publisher = iox_pub_init(&storage, "ridl-survey", "pools", "chunks", NULL);
    signal(SIGABRT, finish);
    struct pools *pools = &survey->pools;
    for (uint32_t size = 1; pools->count < POOLS_MAX; size = pools->pool[pools->count++].size + 1)
        if (!measure_pool(publisher, segment, size, &pools->pool[pools->count]))
            break;
    _Exit(EXIT_SUCCESS);
}
