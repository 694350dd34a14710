/* The domain's time, in a page that the broker makes and any node may map. The broker says who
 * drives it, and takes that back when the driver goes. The driver writes the setting that is not in
 * use and then flips `version`, so it may stop or die anywhere. */
#ifndef RIDL_RUNTIME_PROTOCOL_CLOCK_PAGE_H
#define RIDL_RUNTIME_PROTOCOL_CLOCK_PAGE_H

#include <stdatomic.h>
#include <stdint.h>

struct clock_page {
    _Atomic uint64_t driver; /* its endpoint's id; 0: none */
    _Atomic uint64_t version;
    struct clock_setting {
        _Atomic uint64_t driver;  /* it counts only while this is the page's */
        _Atomic int64_t time, at; /* the domain's time, at a time of clock_now */
        _Atomic double rate;
    } settings[2];
};

#endif
