#include "runtime/protocol/facts.h"

#include "transport/os/fd.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_FACTS = 1 << 19
};

#define END(text) ((text)[sizeof(text) - 1] = 0)

int facts_open(void)
{
    fd_begin();
    int file = fd_end(memfd_create("ridl-facts", MFD_CLOEXEC));
    if (file < 0)
        fail_errno("cannot answer a survey");
    return file;
}

void facts_add(int *file, const struct fact *fact)
{
    if (*file >= 0 && write(*file, fact, sizeof *fact) != sizeof *fact) {
        fail_errno("cannot answer a survey");
        fd_close(file);
    }
}

static bool check(struct fact *fact)
{
    END(fact->name), END(fact->contract), END(fact->channel), END(fact->transport);
    END(fact->reason);
    return fact->kind <= FACT_LINK && fact->status <= RIDL_SYSTEM &&
           fact->presence <= RIDL_SILENT && fact->contract_kind <= RIDL_COMMAND;
}

ridl_status facts_read(int file, struct fact **facts, size_t *count)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_errno("cannot read an answer to a survey");
    size_t more = (size_t)status.st_size / sizeof **facts, size = more * sizeof **facts;
    if (*count + more > MOST_FACTS)
        return fail(RIDL_LIMIT, "a survey is past its limit of %d facts", MOST_FACTS);
    struct fact *all = reallocarray(*facts, *count + more + 1, sizeof *all);
    if (!all)
        return fail_errno("cannot read an answer to a survey");
    *facts = all;
    bool is_whole = pread(file, all + *count, size, 0) == (ssize_t)size;
    for (size_t i = 0; is_whole && i < more; i++)
        is_whole = check(&all[*count + i]);
    if (!is_whole)
        return fail(RIDL_INVALID, "an answer to a survey is malformed");
    *count += more;
    return RIDL_OK;
}
