#include "tests/support/checks.h"
#include "transport/os/error.h"

#include <errno.h>
#include <pthread.h>

Test(error, context_can_be_added_to_the_last_sentence)
{
    fail(RIDL_LIMIT, "%d holds", 9);
    cr_assert_eq(fail(RIDL_INVALID, "cannot take: %s", ridl_last_error()), RIDL_INVALID);
    cr_assert_str_eq(ridl_last_error(), "cannot take: 9 holds");
}

Test(error, a_long_sentence_is_cut)
{
    fail(RIDL_INVALID, "%2000s", "");
    cr_assert_eq(strlen(ridl_last_error()), ERROR_TEXT_SIZE - 1);
}

Test(error, a_system_error_keeps_errno_and_gives_its_meaning)
{
    errno = ENOENT;
    ridl_status status = fail_errno("cannot open %s", "x");
    int error = errno;
    assert_status(status, RIDL_SYSTEM, "cannot open x: No such file or directory");
    cr_assert_eq(error, ENOENT);
}

static void *fail_elsewhere(void *unused)
{
    fail(RIDL_INVALID, "theirs");
    return unused;
}

Test(error, each_thread_has_its_own_sentence)
{
    fail(RIDL_INVALID, "ours");
    pthread_t thread;
    pthread_create(&thread, NULL, fail_elsewhere, NULL);
    pthread_join(thread, NULL);
    cr_assert_str_eq(ridl_last_error(), "ours");
}

Test(error, statuses_have_their_names)
{
    cr_assert_str_eq(ridl_status_name(RIDL_PEER_LOST), "RIDL_PEER_LOST");
    cr_assert_str_eq(ridl_status_name((ridl_status)-1), "unknown status");
}
