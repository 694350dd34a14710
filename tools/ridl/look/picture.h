/* A sensor_msgs/msg/Image as a PNG file. A call that fails has said why. */
#ifndef RIDL_TOOLS_RIDL_LOOK_PICTURE_H
#define RIDL_TOOLS_RIDL_LOOK_PICTURE_H

#include "tools/text/text.h"

/* Whether its type is an image's. It needs no message. */
bool check_picture(struct text_value value);

/* Depth becomes colours, from red for the nearest to blue, and black for no reading. */
bool save_picture(struct text_value value, const char *path);

#endif
