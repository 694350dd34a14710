/* Who provides what in a node's domain, and contracts found at run time.
 *
 * A `prefix` is a namespace or a whole id, and matches whole parts: "robonix/prm/camera" matches
 * robonix/prm/camera/depth, and not robonix/prm/camera2/depth. A last "/" or star is ignored. NULL
 * and "" match all. */
#ifndef RIDL_DISCOVERY_H
#define RIDL_DISCOVERY_H

#include <ridl/endpoint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIDL_CONTRACT_ID_SIZE 256
#define RIDL_CHANNEL_NAME_SIZE 64

typedef struct ridl_provider {
    char node[RIDL_NODE_NAME_SIZE];
    char contract[RIDL_CONTRACT_ID_SIZE];
    char channel[RIDL_CHANNEL_NAME_SIZE];
    ridl_kind kind;
    uint32_t major_version, minor_version;
    uint32_t history; /* the newest samples that a late reader of an output stream gets */
    bool present;     /* false: a watcher's news that it has gone */
} ridl_provider;

/* Sorted by contract, then node. The caller frees `*providers` with free. Blocks for the broker's
 * answer, 5 s at most. Thread-safe. */
RIDL_API ridl_status ridl_list_providers(ridl_node *node, const char *prefix,
                                         ridl_provider **providers, size_t *count);

typedef struct ridl_watcher ridl_watcher;

/* Reports each provider that is there, and then each that comes or goes. One that does both
 * between two looks is left out. Blocks as ridl_list_providers does. The node owns the watcher;
 * ridl_close ends it early. It is used by one thread at a time. */
RIDL_API ridl_status ridl_watch_providers(ridl_node *node, const char *prefix,
                                          ridl_watcher **watcher);

/* The same, for a recorder, which must not miss a new provider's first sample. The provider stays
 * in its `provide` until this watcher has greeted it, 1 s at most. So connect to each that is
 * reported present, or decide not to, and then greet it. Greeting never blocks. After a greeting
 * that is late, providers do not wait until the next. One that has come and gone is reported too.
 */
RIDL_API ridl_status ridl_watch_providers_first(ridl_node *node, const char *prefix,
                                                ridl_watcher **watcher);
RIDL_API ridl_status ridl_greet_provider(ridl_watcher *watcher, const ridl_provider *provider);

/* Blocks for up to `timeout`. */
RIDL_API ridl_status ridl_next_provider(ridl_watcher *watcher, int64_t timeout,
                                        ridl_provider *provider);

/* As the callbacks of <ridl/loop.h>. */
typedef void ridl_provider_callback(const ridl_provider *provider, void *user);
RIDL_API ridl_status ridl_on_provider(ridl_watcher *watcher, ridl_provider_callback *callback,
                                      void *user);

/* The descriptors of the contract `id`, for use with the untyped calls. They come from the first
 * of: a live provider (the node `provider`, or with NULL any), the folders of RIDL_PATH (read
 * leniently), the catalog. `node` may be NULL, to look only at files. Blocks for the broker and for
 * files. Thread-safe. The caller frees it, after closing every endpoint that uses it. */
RIDL_API ridl_status ridl_contract_load(ridl_node *node, const char *id, const char *provider,
                                        const ridl_contract **contract);
RIDL_API void ridl_contract_free(const ridl_contract *contract);

/* The ids in the folders of RIDL_PATH and in the catalog, a line each. The caller frees them with
 * free. NULL if there is no memory. Blocks for files. Thread-safe. */
RIDL_API char *ridl_list_contracts(void);

#ifdef __cplusplus
}
#endif

#endif
