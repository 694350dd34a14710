/* The terminal as `ridl top` uses it: a page of ASCII lines that scrolls under a fixed head. */
#ifndef RIDL_TOOLS_RIDL_SURVEY_TOP_SCREEN_H
#define RIDL_TOOLS_RIDL_SURVEY_TOP_SCREEN_H

#include "tools/text/text.h"

/* False if standard output is no terminal that can be drawn on. Until screen_close, which also
 * happens at exit, the terminal shows only the page. */
bool screen_open(void);
void screen_close(void);

int screen_width(void);

/* The page's first `head` lines do not scroll. */
void screen_draw(const struct text *page, size_t head);

enum screen_event {
    SCREEN_TIME_IS_UP,
    SCREEN_CHANGED, /* it was scrolled or resized */
    SCREEN_QUIT
};

/* `until` is on the clock of ridl_monotonic_ns. */
enum screen_event screen_wait(int64_t until);

#endif
