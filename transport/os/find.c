#include "transport/os/error.h"
#include "transport/os/spawn.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char home[PATH_MAX];

/* At load, because a library's path may be relative to a working folder that changes later. */
__attribute__((constructor(101))) static void find_home(void)
{
    Dl_info info;
    struct link_map *object;
    bool in_library = dladdr1(home, &info, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0];
    if (realpath(in_library ? object->l_name : "/proc/self/exe", home))
        *strrchr(home, '/') = '\0';
    else
        home[0] = '\0';
}

const char *spawn_home(void)
{
    return home;
}

static bool is_program(const char *candidate, char path[PATH_MAX])
{
    struct stat file;
    return stat(candidate, &file) == 0 && S_ISREG(file.st_mode) && access(candidate, X_OK) == 0 &&
           realpath(candidate, path);
}

ridl_status spawn_find(const char *program, char path[PATH_MAX])
{
    static const char *const nearby[] = {".", "../bin", RIDL_LIB_TO_BIN, "../../bin"};
    char candidate[PATH_MAX];
    for (size_t i = 0; home[0] && i < sizeof nearby / sizeof *nearby; i++)
        if (snprintf(candidate, PATH_MAX, "%s/%s/%s", home, nearby[i], program) < PATH_MAX &&
            is_program(candidate, path))
            return RIDL_OK;

    const char *folders = secure_getenv("PATH");
    if (!folders)
        folders = "/usr/local/bin:/usr/bin:/bin";
    while (*folders) {
        int length = (int)strcspn(folders, ":");
        if (length > 0 &&
            snprintf(candidate, PATH_MAX, "%.*s/%s", length, folders, program) < PATH_MAX &&
            is_program(candidate, path))
            return RIDL_OK;
        folders += length + (folders[length] == ':');
    }
    return fail(RIDL_UNAVAILABLE, "cannot find the program %s near %s or on PATH", program, home);
}
