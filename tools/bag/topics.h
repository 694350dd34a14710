/* The channels that a provider's contract becomes in a bag. */
#ifndef RIDL_TOOLS_BAG_TOPICS_H
#define RIDL_TOOLS_BAG_TOPICS_H

#include "tools/bag/calls.h"
#include "tools/bag/writer.h"

/* Adds a channel for each role that has a type, and for calls one for their events. Sets their
 * places in `channels`, by role. */
ridl_status topics_add(bag_writer *writer, const char *node, const ridl_contract *contract,
                       uint32_t history, uint32_t channels[EVENTS_ROLE + 1]);

#endif
