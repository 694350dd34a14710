/* The bridge is a program of its own, so that no other command loads Cyclone DDS, and iceoryx with
 * it. */
#include "tools/ridl/bridge/plan.h"
#include "tools/ridl/subcommand.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static int run(int argc, char **argv)
{
    char self[PATH_MAX], path[PATH_MAX + 16];
    if (!realpath("/proc/self/exe", self))
        return complain("cannot find its own folder: %s", strerror(errno));
    snprintf(path, sizeof path, "%s/ridl-bridge", dirname(self));
    execv(path, argv);
    if (errno != ENOENT)
        return complain("cannot run %s: %s", path, strerror(errno));
    plan_parse(argc, argv); /* for --help */
    return complain("this ridl was built without the bridge; install Cyclone DDS 0.10 (Debian's "
                    "cyclonedds-dev) and build it again");
}

const struct subcommand bridge_ros2_command = {
    "bridge ros2", "Carry channels to and from ROS 2 or another host", &bridge_grammar, 0, run};
