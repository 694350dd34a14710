/* What list, top and doctor share: a survey, and ways to walk and to print it. */
#ifndef RIDL_TOOLS_RIDL_SURVEY_SURVEY_H
#define RIDL_TOOLS_RIDL_SURVEY_SURVEY_H

#include "tools/text/members.h"

#include <ridl/ridl.h>

/* How long a node that is not paused may take to answer. */
#define SURVEY_PATIENCE RIDL_MS(1000)

#define EACH_NODE(each, survey)                                                                    \
    for (const ridl_node_report *(each) = (survey)->nodes;                                         \
         (each) < (survey)->nodes + (survey)->node_count; (each)++)

#define EACH_ENDPOINT(each, survey)                                                                \
    for (const ridl_endpoint_report *(each) = (survey)->endpoints;                                 \
         (each) < (survey)->endpoints + (survey)->endpoint_count; (each)++)

/* NULL after saying why. */
const ridl_survey *take_survey(ridl_node *node);

/* Whether it is this command's own. */
bool is_own_node(const ridl_node_report *node, const ridl_node *own);

/* Whether an address, which may be NULL for all, names the channel that an endpoint provides, is
 * linked to or waits for. */
bool is_addressed(const ridl_endpoint_report *endpoint, const char *address);

/* False, after saying so, if an address was given and names nothing. */
bool check_addressed(const ridl_survey *survey, const char *address);

/* The provider's next consumer after `last`, which is at first the provider; NULL at the end. */
const ridl_endpoint_report *next_consumer(const ridl_survey *survey,
                                          const ridl_endpoint_report *provider,
                                          const ridl_endpoint_report *last);

/* "", " (paused)" or " (not answering)" */
const char *presence_note(const ridl_node_report *node);

/* RIDL_UNKNOWN is null. */
void json_figure(struct text *text, const char *key, int64_t value);
/* Members, with no braces: those that name a provider's channel, and those of a consumer's link. */
void json_channel(struct text *text, const ridl_endpoint_report *provider);
void json_link(struct text *text, const ridl_endpoint_report *consumer);

/* Writes it to standard output, and frees it. */
void print_text(struct text *text);

#endif
