#include "tools/ridl/bag/bag.h"

#include "tools/ridl/address.h"
#include "tools/ridl/figures.h"
#include "tools/ridl/subcommand.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static bool line_is_shown;

bool progress_is_due(void)
{
    static int64_t due, interval;
    int64_t now = ridl_monotonic_ns();
    if (now < due)
        return false;
    bool is_first = !interval;
    if (is_first)
        interval = isatty(STDERR_FILENO) ? RIDL_MS(500) : RIDL_MS(10000);
    due = now + interval;
    return !is_first;
}

void show_progress(const char *format, ...)
{
    char line[76]; /* one that wraps could not be rewritten */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    end_progress();
    if ((line_is_shown = isatty(STDERR_FILENO)))
        print_safely(stderr, "%s", line);
    else
        say("%s", line);
}

void end_progress(void)
{
    if (line_is_shown)
        fputs("\r\033[K", stderr);
    line_is_shown = false;
}

int complain_of_bag(void)
{
    end_progress();
    return complain("%s", bag_last_error());
}

static void show_reading(const char *file, uint64_t offset, uint64_t size)
{
    if (progress_is_due())
        show_progress("read %.0f%% of %s", 100.0 * (double)offset / (double)size, basename(file));
}

void allow_more_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bag_reader *open_bag(const char *path)
{
    allow_more_descriptors();
    bag_reader *reader;
    if (bag_open_showing(path, show_reading, &reader) != RIDL_OK)
        complain_of_bag();
    end_progress();
    return reader;
}

bool names_bag_channel(const char *name, const bag_channel *channel)
{
    const char *topic = channel->topic;
    return strcmp(name + (*name == '/'), topic + (*topic == '/')) == 0 ||
           (*channel->contract_id && address_matches(name, channel->node, channel->contract_id));
}

uint64_t parse_size(const char *option, const char *text, uint64_t least)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size *= pow(end[1] == 'i' ? 1024 : 1000, (double)(unit - units + 1));
        end += 1 + (end[1] == 'i');
    }
    if (!isdigit((unsigned char)*text) || end[*end == 'B'] || size < (double)least || size > 1e18)
        usage_error("%s takes a size of at least %s, such as 500M or 2G, not '%s'", option,
                    figure_in("B", (double)least).text, text);
    return (uint64_t)size;
}

bag_compression parse_compression(const char *text)
{
    for (int i = 0; bag_compression_names[i]; i++)
        if (strcmp(text, bag_compression_names[i]) == 0)
            return (bag_compression)i;
    usage_error("--compression is none, zstd or lz4, not '%s'", text);
}

int finish_bag(bag_writer *writer, const char *folder)
{
    bag_totals totals;
    end_progress();
    int status = bag_finish(writer, &totals) == RIDL_OK ? EXIT_SUCCESS : complain_of_bag();
    say("%s has %" PRIu64 " message%s on %zu channel%s, %s in %zu file%s; %" PRIu64 " lost", folder,
        totals.message_count, totals.message_count == 1 ? "" : "s", totals.channel_count,
        totals.channel_count == 1 ? "" : "s", figure_in("B", (double)totals.size).text,
        totals.file_count, totals.file_count == 1 ? "" : "s", totals.lost);
    for (size_t i = 0; i < totals.channel_count; i++)
        if (totals.channels[i].lost)
            say("%s lost %" PRIu64, totals.channels[i].topic, totals.channels[i].lost);
    return status;
}
