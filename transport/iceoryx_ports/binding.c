#include "transport/iceoryx_ports/binding.h"

#include <ridl/status.h>

#define ENTRY(name) iox_##name,

RIDL_API const struct binding ridl_iceoryx_binding_1 = {BINDING_CALLS(ENTRY)};
