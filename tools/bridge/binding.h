/* Finds a route's provider: here, in another bridge's offer, or in the plan for one in ROS 2.
 *
 * What a bridge provides has an annotation in its contract that says where it came from. What
 * came from ROS 2 is never given back to it, and what was imported is never exported, so no set of
 * bridges can make a loop. */
#ifndef RIDL_TOOLS_BRIDGE_BINDING_H
#define RIDL_TOOLS_BRIDGE_BINDING_H

#include "tools/bridge/route.h"

/* Fills in the route's `binding`, and `marked` if it is to provide. It says why it cannot. After
 * the first time, only that node and contract will do. */
bool try_to_bind(struct route *route);
bool is_still_bound(struct route *route);
void unbind(struct route *route);

/* Tells other bridges of an exported channel, with all that they need to provide it. */
bool make_offer(struct route *route);

#endif
