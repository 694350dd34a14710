/* A forked child inherits views of shared memory, but not the holds that keep it still. So each
 * message is copied just before the fork, and the child puts the copy at the same address. */
#include "tools/python/extension/extension.h"

#include <sys/mman.h>

unsigned generation;
Sample *shared_samples;

/* Only a thread that forks with the GIL goes on to run Python in the child. */
static _Thread_local bool is_pythons;

static bool is_in_shared_memory(const Sample *sample)
{
    return sample->memory && sample->state != SAMPLE_OVER &&
           sample->endpoint->generation == generation;
}

static void take_snapshots(void)
{
    is_pythons = Py_IsInitialized() && PyGILState_Check();
    for (Sample *sample = is_pythons ? shared_samples : NULL; sample; sample = sample->next)
        sample->snapshot = is_in_shared_memory(sample) ? ridl_clone_message(sample->memory) : NULL;
}

static void free_snapshots(void)
{
    for (Sample *sample = is_pythons ? shared_samples : NULL; sample; sample = sample->next)
        ridl_free(sample->snapshot);
}

/* Its neighbours on the first and the last page are carried over as they are. */
static void make_private(const Sample *sample)
{
    const void *copy;
    size_t size = ridl_message_span(sample->snapshot, &copy);
    char *start = sample->memory - ((const char *)sample->snapshot - (const char *)copy);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (uintptr_t)start % page;
    size_t length = (lead + size + page - 1) / page * page;
    char *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return;
    memcpy(pages, start - lead, lead);
    memcpy(pages + lead, copy, size);
    memcpy(pages + lead + size, start + size, length - lead - size);
    mremap(pages, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, start - lead);
}

static void enter_child(void)
{
    for (Sample *sample = is_pythons ? shared_samples : NULL; sample; sample = sample->next)
        if (sample->snapshot)
            make_private(sample);
    free_snapshots();
    generation++;
}

bool fork_prepare(void)
{
    return pthread_atfork(take_snapshots, free_snapshots, enter_child) == 0 || PyErr_NoMemory();
}
