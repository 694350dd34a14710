/* A user's own iceoryx program. It publishes a count until its input ends or, given an argument,
 * succeeds once it has seen that count rise. */
#include <iceoryx_binding_c/log.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/subscriber.h>

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static int publish_count(void)
{
    iox_runtime_init("publisher");
    iox_pub_storage_t storage;
    iox_pub_t publisher = iox_pub_init(&storage, "user", "own", "count", NULL);
    void *chunk;
    for (uint64_t count = 1; poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1) == 0; count++) {
        if (iox_pub_loan_chunk(publisher, &chunk, sizeof count) != AllocationResult_SUCCESS)
            return EXIT_FAILURE;
        *(uint64_t *)chunk = count;
        iox_pub_publish_chunk(publisher, chunk);
    }
    iox_pub_deinit(publisher);
    return EXIT_SUCCESS;
}

static uint64_t take_count(iox_sub_t subscriber)
{
    const void *chunk;
    while (iox_sub_take_chunk(subscriber, &chunk) != ChunkReceiveResult_SUCCESS)
        usleep(1000);
    uint64_t count = *(const uint64_t *)chunk;
    iox_sub_release_chunk(subscriber, chunk);
    return count;
}

static int see_count_rise(void)
{
    iox_runtime_init("subscriber");
    iox_sub_storage_t storage;
    iox_sub_t subscriber = iox_sub_init(&storage, "user", "own", "count", NULL);
    uint64_t first = take_count(subscriber), second = take_count(subscriber);
    iox_sub_deinit(subscriber);
    return second > first ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    (void)argv;
    iox_set_loglevel(Iceoryx_LogLevel_Error);
    return argc > 1 ? see_count_rise() : publish_count();
}
