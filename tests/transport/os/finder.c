/* A shared library that holds spawn_find, as libridl does. */
#include "transport/os/spawn.h"

RIDL_API ridl_status finder_find(const char *program, char path[PATH_MAX]);

ridl_status finder_find(const char *program, char path[PATH_MAX])
{
    return spawn_find(program, path);
}
