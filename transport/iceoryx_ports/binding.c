#include "transport/iceoryx_ports/binding.h"

#include <ridl/status.h>

#include <locale.h>
#include <stdlib.h>

#define ENTRY(name) iox_##name,

/* Sets the thread's tables for <ctype.h>. */
static void adopt_thread(void)
{
    uselocale(LC_GLOBAL_LOCALE);
}

RIDL_API const struct binding ridl_iceoryx_binding_1 = {BINDING_CALLS(ENTRY) adopt_thread, exit};
