/* Files on disk. A failure is added to the store's errors. */
#ifndef RIDLC_OUTPUT_H
#define RIDLC_OUTPUT_H

#include "ridlc/schema/unit.h"

/* Build tools cannot know the headers' names in advance, so they cannot tell that a run will change
 * one. With a depfile every header includes this file, which changes whenever any of them does. It
 * also lists them, so that the next run can remove those whose source has gone. */
#define MANIFEST_NAME "ridl_manifest.h"

/* Writes the headers that differ from those in `folder`: all of them, or none. With a `depfile`,
 * also keeps the manifest, and writes a Make rule by which the depfile depends on all inputs. */
bool write_output(arena *memory, schema_store *store, const char *folder, const dict *headers,
                  const char *depfile);

#endif
