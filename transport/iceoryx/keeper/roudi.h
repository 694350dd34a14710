/* The keeper's children: its RouDi, and at first the survey. The kernel kills both when the keeper
 * dies. For the main thread. */
#ifndef RIDL_KEEPER_ROUDI_H
#define RIDL_KEEPER_ROUDI_H

#include "transport/iceoryx/keeper/survey.h"

#include <stdbool.h>

enum roudi_news {
    ROUDI_NO_NEWS,
    ROUDI_READY,  /* the survey is complete */
    ROUDI_FAILED, /* it cannot start here, for the recorded reason */
    ROUDI_DIED,   /* it was killed, or crashed after a good start; another may well work */
};

/* Enters the sandbox and starts both, without waiting. The process must have one thread. `news_fd`
 * is readable when roudi_news has something to say. */
ridl_status roudi_start(int *news_fd);

/* With ROUDI_READY it fills in `survey`. Never blocks for long. */
enum roudi_news roudi_news(struct survey *survey);

/* Whether a child, or another thread of the keeper, is running or waits for a core or a disk. That
 * tells a slow machine from a hang. */
bool roudi_is_working(void);

/* Kills and reaps both. Safe in a signal handler. */
void roudi_stop(void);

#endif
