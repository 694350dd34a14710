#include "transport/iceoryx/keeper/lender.h"

#include "transport/iceoryx/keeper/ports.h"
#include "transport/os/spawn.h"
#include "transport/region.h"

#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

static struct survey layout;
static int segment_fd;
static uintptr_t segment_start;

static sem_t submitted;
static int done;
/* Its stores and loads hand the loan's memory from one thread to the other. */
static struct loan *_Atomic in_hand;

struct keeper_answer refusal(ridl_status status)
{
    struct keeper_answer answer = {.is_verdict = 1, .status = status};
    snprintf(answer.reason, sizeof answer.reason, "%s", ridl_last_error());
    return answer;
}

static uint64_t offset_of(const struct loan *loan)
{
    uint64_t payload = (uintptr_t)loan->payload - segment_start;
    return (payload + REGION_ALIGNMENT - 1) / REGION_ALIGNMENT * REGION_ALIGNMENT;
}

/* Frees the memory, which then reads as zeros. */
static ridl_status punch(uint64_t offset, uint64_t length)
{
    if (fallocate(segment_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                  (off_t)length) != 0)
        return fail_errno("cannot clear iceoryx's segment");
    return RIDL_OK;
}

static void give_back(struct loan *loan)
{
    punch(offset_of(loan), pool_capacity(loan->pool));
    ports_release(loan->port, loan->payload);
    loan->pool->loaned--;
    loan->payload = NULL;
}

static ridl_status lend(struct loan *loan)
{
    if (!segment_start)
        return fail(RIDL_UNAVAILABLE, "iceoryx did not map %s", layout.segment_path);
    ridl_status status =
        pools_choose(&layout.pools, loan->request.length, loan->request.is_snug, &loan->pool);
    if (status == RIDL_OK)
        status = ports_loan(loan->request.channel, loan->pool->size, &loan->port, &loan->payload);
    if (status != RIDL_OK)
        return status;
    loan->pool->loaned++;

    struct region region = {segment_fd, -1, offset_of(loan), loan->request.length};
    /* Cleared again, because a forked child keeps its parent's mappings but not its leases. */
    status = punch(region.offset, pool_capacity(loan->pool));
    if (status == RIDL_OK)
        status = region_commit(&region);
    if (status == RIDL_OK)
        loan->answer = (struct keeper_answer){.is_verdict = 1, .offset = region.offset};
    else
        give_back(loan);
    return status;
}

static void *run(void *unused)
{
    ports_open();
    segment_start = survey_find_mapping(layout.segment_path);
    for (;;) {
        if (sem_wait(&submitted) != 0)
            continue;
        struct loan *loan = atomic_load(&in_hand);
        ridl_status status = RIDL_OK;
        if (loan->payload)
            give_back(loan);
        else
            status = lend(loan);
        if (status != RIDL_OK)
            loan->answer = refusal(status);
        atomic_store(&in_hand, loan);
        eventfd_write(done, 1);
    }
    return unused;
}

ridl_status lender_start(const struct survey *survey, int *done_fd, int *segment)
{
    layout = *survey;
    struct stat file;
    if ((segment_fd = open(layout.segment_path, O_RDWR | O_CLOEXEC)) < 0 ||
        fstat(segment_fd, &file) != 0 || (done = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return fail_errno("cannot open iceoryx's segment");
    *done_fd = done;
    *segment = segment_fd;
    sem_init(&submitted, 0, 0);

    ridl_status status = pools_count_chunks(&layout.pools, (uint64_t)file.st_size);
    if (status == RIDL_OK)
        status = punch(0, (uint64_t)file.st_size);
    pthread_t thread;
    return status == RIDL_OK ? spawn_thread("lender", run, NULL, &thread) : status;
}

void lender_submit(struct loan *loan)
{
    atomic_store(&in_hand, loan);
    sem_post(&submitted);
}

struct loan *lender_collect(void)
{
    eventfd_t count;
    return eventfd_read(done, &count) == 0 ? atomic_load(&in_hand) : NULL;
}
