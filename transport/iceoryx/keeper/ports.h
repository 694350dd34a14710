/* The publisher ports that chunks are loaned from. A port allows only a few loans, and RouDi only
 * some five hundred ports. So a channel has as many ports as it needs, named ("ridl", channel,
 * number), and borrows another channel's once RouDi has no more.
 *
 * For the lender's thread. These calls block for as long as RouDi does not answer. */
#ifndef RIDL_KEEPER_PORTS_H
#define RIDL_KEEPER_PORTS_H

#include <ridl/status.h>

struct port;

/* Registers with RouDi. */
void ports_open(void);

/* There must be a pool whose `size` this is. RIDL_LIMIT: every loan of every port is taken. */
ridl_status ports_loan(const char *channel, uint32_t size, struct port **lender, void **payload);

void ports_release(struct port *port, void *payload);

#endif
