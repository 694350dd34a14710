/* Preloaded into RouDi, and into nothing else. RouDi clears its new segments with memset, which
 * commits every page of every pool. A hole in shared memory reads as zeros too, and costs neither
 * time nor memory. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>

enum {
    HOLE_UNIT = 1024 * 1024 /* a multiple of every page size */
};

typedef void *fill_function(void *memory, int value, size_t size);

__attribute__((visibility("default"))) fill_function memset;

static fill_function *plain_memset(void)
{
    static fill_function *_Atomic found;
    fill_function *function = atomic_load_explicit(&found, memory_order_relaxed);
    if (!function) {
        function = __extension__(fill_function *) dlsym(RTLD_NEXT, "memset");
        atomic_store_explicit(&found, function, memory_order_relaxed);
    }
    return function;
}

void *memset(void *memory, int value, size_t size)
{
    size_t hole = value == 0 ? size - size % HOLE_UNIT : 0;
    /* This fails for all but page-aligned shared memory. */
    if (hole > 0 && madvise(memory, hole, MADV_REMOVE) != 0)
        hole = 0;
    plain_memset()((char *)memory + hole, value, size - hole);
    return memory;
}
