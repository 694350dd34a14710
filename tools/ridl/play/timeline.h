/* When each message is played: the rate, pauses, seeks and loops, and the domain's clock. */
#ifndef RIDL_TOOLS_RIDL_PLAY_TIMELINE_H
#define RIDL_TOOLS_RIDL_PLAY_TIMELINE_H

#include "tools/ridl/play/cast.h"

/* Plays to the end, or until should_stop. `clock` may be NULL. False, having said why, if the bag
 * is damaged. */
bool timeline_play(struct cast *cast, const struct play_options *options, ridl_clock *clock);

#endif
