#include "tools/ridl/arguments.h"

#include "tools/ridl/console.h"

#include <ridl/reflect.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsay(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try '%s --help'.\n", program_invocation_name);
    exit(EXIT_USAGE);
}

struct option_search {
    char typed[64];
    const struct argp_option *found;
    const char *likely;
};

static void each_own_option(const struct argp *grammar, option_visitor *visit, void *user)
{
    for (const struct argp_option *option = grammar->options;
         option && (option->name || option->key || option->doc || option->group); option++)
        visit(option, user);
    for (const struct argp_child *child = grammar->children; child && child->argp; child++)
        each_own_option(child->argp, visit, user);
}

void each_option(const struct argp *grammar, option_visitor *visit, void *user)
{
    static const struct argp_option built_in[] = {{.name = "help"}, {.name = "usage"}, {0}};
    each_own_option(grammar, visit, user);
    each_own_option(&(struct argp){.options = built_in}, visit, user);
}

static void consider_option(const struct argp_option *option, void *user)
{
    struct option_search *search = user;
    if (!option->name)
        return;
    if (strcmp(option->name, search->typed) == 0 ||
        (!search->found && strncmp(option->name, search->typed, strlen(search->typed)) == 0))
        search->found = option;
    search->likely = ridl_likelier_name(search->typed, search->likely, option->name);
}

/* argp would end the program without telling us which option it did not know. Nor does it
 * know -h. */
static void refuse_unknown_options(const struct argp *grammar, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "-h") == 0)
            argv[i][1] = '?';
        if (strncmp(argv[i], "--", 2) != 0)
            continue;
        struct option_search search = {0};
        snprintf(search.typed, sizeof search.typed, "%.*s", (int)strcspn(argv[i] + 2, "="),
                 argv[i] + 2);
        each_option(grammar, consider_option, &search);
        if (!search.found && search.likely)
            usage_error("there is no option '--%s'; did you mean '--%s'?", search.typed,
                        search.likely);
        if (!search.found)
            usage_error("there is no option '--%s'", search.typed);
        if (search.found->arg && !(search.found->flags & OPTION_ARG_OPTIONAL) &&
            !strchr(argv[i], '='))
            i++;
    }
}

void parse_arguments(const struct argp *grammar, int argc, char **argv, void *input)
{
    refuse_unknown_options(grammar, argc, argv);
    argp_err_exit_status = EXIT_USAGE;
    error_t error = argp_parse(grammar, argc, argv, 0, NULL, input);
    if (error)
        exit(complain("cannot read the arguments: %s", strerror(error)));
}

error_t parse_address(int key, const char *argument, const char **address)
{
    if (key == ARGP_KEY_END && !*address)
        usage_error("name a contract");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    if (*address)
        usage_error("'%s' is one argument too many", argument);
    *address = argument;
    return 0;
}

uint64_t parse_count(const char *option, const char *text, uint64_t least, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t count = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && count >= least && count <= most)
        return count;
    if (most == UINT64_MAX)
        usage_error("%s takes a whole number from %" PRIu64 " up, not '%s'", option, least, text);
    usage_error("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least,
                most, text);
}

double parse_positive(const char *option, const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (*end || !isfinite(number) || number <= 0)
        usage_error("%s takes a number above 0, such as 10 or 0.5, not '%s'", option, text);
    return number;
}

int64_t parse_duration(const char *option, const char *text)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"", 1e9}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; unit > text && number >= 0 && i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i].name) == 0 && number * units[i].nanoseconds < 4e18)
            return llround(number * units[i].nanoseconds);
    usage_error("%s takes a time such as 1.5 (seconds), 200ms, 5m or 2h, not '%s'", option, text);
}
