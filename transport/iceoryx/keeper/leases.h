/* The clients' sockets, from the request to the last hang-up. For the main thread; nothing here
 * blocks. */
#ifndef RIDL_KEEPER_LEASES_H
#define RIDL_KEEPER_LEASES_H

#include "transport/iceoryx/keeper/survey.h"
#include "transport/io/loop.h"

/* Requests wait until leases_serve or leases_refuse_all. */
void leases_open(struct io_loop *event_loop);

/* Takes over a dialled socket. */
void leases_accept(int socket);

ridl_status leases_serve(const struct survey *survey);

/* Answers every request, from now on, with the last recorded error. */
void leases_refuse_all(void);

/* When it is due, tells waiting clients that work goes on, or that RouDi is hung. Gives the
 * deadline for the next call. */
int64_t leases_pulse(void);

#endif
