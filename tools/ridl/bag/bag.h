/* What the commands for bags share. */
#ifndef RIDL_TOOLS_RIDL_BAG_BAG_H
#define RIDL_TOOLS_RIDL_BAG_BAG_H

#include "tools/bag/reader.h"
#include "tools/bag/writer.h"

/* A live channel takes about five, and each compressed file of a bag one. */
void allow_more_descriptors(void);

/* With progress, and more descriptors. NULL once it has said why. */
bag_reader *open_bag(const char *path);

/* Says bag_last_error, and gives EXIT_FAILURE. */
int complain_of_bag(void);

/* Whether `name` is the channel's topic, or as [NODE:]CONTRACT names a channel that we recorded. */
bool names_bag_channel(const char *name, const bag_channel *channel);

/* Bytes, from "4096", "500K", "2G" or "2GiB"; at least `least`. */
uint64_t parse_size(const char *option, const char *text, uint64_t least);

bag_compression parse_compression(const char *text);

/* Work that lasts shows a line on standard error: on a terminal one that is rewritten, and
 * elsewhere a new one every ten seconds. Call end_progress before printing anything else. */
bool progress_is_due(void);
__attribute__((format(printf, 1, 2))) void show_progress(const char *format, ...);
void end_progress(void);

/* Finishes the bag, says what it holds and what was lost, and gives the exit status. */
int finish_bag(bag_writer *writer, const char *folder);

#endif
