/* The thread that loans and returns chunks. iceoryx's calls have no timeout, so they are kept off
 * the thread that answers clients. */
#ifndef RIDL_KEEPER_LENDER_H
#define RIDL_KEEPER_LENDER_H

#include "transport/iceoryx/keeper/survey.h"
#include "transport/iceoryx/protocol.h"

struct loan {
    struct keeper_request request;
    struct keeper_answer answer;
    void *payload; /* NULL: it holds no chunk */
    struct pool *pool;
    struct port *port;
};

/* `done_fd` is readable when lender_collect has a loan. `segment` is the file of all regions. */
ridl_status lender_start(const struct survey *survey, int *done_fd, int *segment);

/* Returns the loan's chunk if it holds one, and otherwise tries to loan one and fills in the
 * answer. One at a time; the loan is the lender's until it has been collected. Neither blocks. */
void lender_submit(struct loan *loan);

/* NULL if the lender has not finished. */
struct loan *lender_collect(void);

/* A refusal for the last recorded error. */
struct keeper_answer refusal(ridl_status status);

#endif
