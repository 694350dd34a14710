/* Finds the subcommand, and runs it. */
#include "tools/ridl/complete.h"
#include "tools/ridl/subcommand.h"

#include <errno.h>
#include <stdlib.h>

#define LIST_SUBCOMMAND(name) &name##_command,
const struct subcommand *const subcommands[] = {SUBCOMMANDS(LIST_SUBCOMMAND) NULL};

static char program[64] = "ridl";

static void list_commands(FILE *stream, const char *group)
{
    for (const struct subcommand *const *each = subcommands; *each; each++)
        if (strncmp((*each)->name, group, strlen(group)) == 0)
            fprintf(stream, "  %-12s  %s\n", (*each)->name + strlen(group), (*each)->summary);
}

static int print_help(const char *group)
{
    printf("Usage: ridl %sCOMMAND [OPTION...] [ARGUMENT...]\n"
           "Look at, talk to and record the nodes of a running system.\n\nCommands:\n",
           group);
    list_commands(stdout, group);
    puts("\nOptions:\n"
         "  -?, --help     Give this help; after a COMMAND, give its own\n"
         "  -V, --version  Print the version\n\n"
         "A channel is named as CONTRACT or NODE:CONTRACT, and the end of a contract's id\n"
         "will do if it is unique: camera/depth. RIDL_DOMAIN and RIDL_DIR choose the\n"
         "system, as they do for any node.\n\n"
         "Exit status: 0 success, 1 failure, 2 usage.");
    return EXIT_SUCCESS;
}

static bool is_group(const char *group)
{
    for (const struct subcommand *const *each = subcommands; *each; each++)
        if (strncmp((*each)->name, group, strlen(group)) == 0)
            return true;
    return false;
}

/* `group` is the words before argv[1], each with a space after it. */
static int dispatch(const char *group, int argc, char **argv)
{
    if (argc < 2) {
        say("name a command:");
        list_commands(stderr, group);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "help") == 0 && argc > 2) { /* as if it were `ridl echo --help` */
        static char help[] = "--help";
        memmove(argv + 1, argv + 2, (size_t)(argc - 2) * sizeof *argv);
        argv[argc - 1] = help;
        return dispatch(group, argc, argv);
    }
    if (!strcmp(word, "--help") || !strcmp(word, "-?") || !strcmp(word, "-h") ||
        !strcmp(word, "help"))
        return print_help(group);
    if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
        puts("ridl " RIDL_VERSION);
        return EXIT_SUCCESS;
    }

    char name[48];
    snprintf(name, sizeof name, "%s%s", group, word);
    const char *likely = ridl_likelier_name(name, "--help", "--version");
    for (const struct subcommand *const *each = subcommands; *each; each++) {
        if (strcmp((*each)->name, name) == 0) {
            snprintf(program, sizeof program, "ridl %s", name);
            argv[1] = program;
            return (*each)->run(argc - 1, argv + 1);
        }
        likely = ridl_likelier_name(name, likely, (*each)->name);
    }
    snprintf(name, sizeof name, "%s%s ", group, word);
    if (is_group(name))
        return dispatch(name, argc - 1, argv + 1);
    if (likely)
        usage_error("there is no command '%s%s'; did you mean '%s'?", group, word, likely);
    usage_error("there is no command '%s%s'", group, word);
}

int main(int argc, char **argv)
{
    program_invocation_name = program_invocation_short_name = program;
    console_open();
    if (argc == 4 && strcmp(argv[1], "--complete") == 0)
        return console_close(complete(argv[2], argv[3]));
    return console_close(dispatch("", argc, argv));
}
