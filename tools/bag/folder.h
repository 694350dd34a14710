/* Which files make up a bag. */
#ifndef RIDL_TOOLS_BAG_FOLDER_H
#define RIDL_TOOLS_BAG_FOLDER_H

#include "tools/bag/storage.h"

/* Adds a bag_file for `path`, or for each that its metadata.yaml names, or if it has none, for
 * each that it holds. `topics` gets those that the metadata lists. */
ridl_status find_files(const char *path, struct buffer *files, struct channels *topics,
                       struct contents *contents);

#endif
