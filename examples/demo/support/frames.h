/* Depth frames as RGB-D data sets keep them: a folder of 16-bit grey PNGs. A file or folder that
 * will not do ends the program, with its name and the reason. */
#ifndef EXAMPLES_DEMO_SUPPORT_FRAMES_H
#define EXAMPLES_DEMO_SUPPORT_FRAMES_H

#include <stddef.h>
#include <stdint.h>

struct frame {
    char *path;
    uint32_t width, height;
};

struct frames {
    struct frame *items;
    size_t count; /* never 0 */
};

/* The PNGs of `folder`/depth if there is one, or else of `folder`, in natural order: 2.png before
 * 10.png. Checks each one's header. */
struct frames frames_list(const char *folder);
void frames_free(struct frames *frames);

/* Decodes into width * height 16-bit millimetres, at any alignment. A depth past 65.535 m becomes
 * 0, which means no reading. */
void frame_read(const struct frame *frame, double units_per_metre, uint8_t *pixels);

#endif
