#include "tools/ridl/survey/doctor.h"

#include "tools/ridl/console.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>

#define DOMAIN_PREFIX "domain-"

enum {
    MOST_DOMAINS = 32,
    SENTENCE_SIZE = 1024
};

/* The live domains beside this one, surveyed when first needed. */
static struct {
    bool were_surveyed;
    size_t count;
    const ridl_survey *surveys[MOST_DOMAINS];
} others;

static void survey_other(const ridl_survey *ours, const char *base, const char *domain)
{
    ridl_node *node;
    ridl_node_options options = {.domain = domain, .directory = base};
    if (others.count == MOST_DOMAINS || strcmp(*domain ? domain : "default", ours->domain) == 0 ||
        ridl_node_open("ridl.doctor", &options, &node) != RIDL_OK)
        return;
    others.count += ridl_inspect(node, 0, &others.surveys[others.count]) == RIDL_OK;
    ridl_node_close(node);
}

static void survey_others(const ridl_survey *ours)
{
    if (others.were_surveyed)
        return;
    others.were_surveyed = true;
    setenv("RIDL_AUTOSTART", "0", 1);
    const char *domain = getenv("RIDL_DOMAIN");
    char base[PATH_MAX];
    snprintf(base, sizeof base, "%s%s", ours->folder, domain && *domain ? "/.." : "");
    survey_other(ours, base, "");
    DIR *folder = opendir(base);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strncmp(entry->d_name, DOMAIN_PREFIX, strlen(DOMAIN_PREFIX)) == 0)
            survey_other(ours, base, entry->d_name + strlen(DOMAIN_PREFIX));
    if (folder)
        closedir(folder);
}

static void forget_others(void)
{
    while (others.count)
        ridl_survey_free(others.surveys[--others.count]);
}

static bool has_node(const ridl_survey *survey, const char *name)
{
    EACH_NODE (node, survey)
        if (strcmp(node->name, name) == 0)
            return true;
    return false;
}

static bool is_of(const ridl_endpoint_report *endpoint, const char *node)
{
    return strcmp(endpoint->node->name, node) == 0;
}

/* A NULL `contract` means any, as does an empty `node`. */
static const ridl_endpoint_report *find_provider(const ridl_survey *survey, const char *node,
                                                 const char *contract)
{
    EACH_ENDPOINT (each, survey)
        if (each->provides && (!*node || is_of(each, node)) &&
            (!contract || strcmp(each->contract, contract) == 0))
            return each;
    return NULL;
}

static const char *fix_for_waiting(const ridl_survey *survey, const ridl_endpoint_report *consumer,
                                   char fix[SENTENCE_SIZE])
{
    const ridl_endpoint_report *found;
    survey_others(survey);
    for (size_t i = 0; i < others.count; i++) {
        if ((found = find_provider(others.surveys[i], consumer->wanted, consumer->contract))) {
            snprintf(fix, SENTENCE_SIZE,
                     "'%s' provides it in domain '%s', not '%s'; give both the same RIDL_DOMAIN",
                     found->node->name, others.surveys[i]->domain, survey->domain);
            return fix;
        }
    }
    if ((found = find_provider(survey, "", consumer->contract)) && *consumer->wanted) {
        snprintf(fix, SENTENCE_SIZE, "start '%s'; or run '%s' with RIDL_REMAP=%s=%s",
                 consumer->wanted, consumer->node->name, consumer->wanted, found->node->name);
        return fix;
    }
    const char *likely = NULL;
    EACH_ENDPOINT (each, survey)
        if (each->provides && (!*consumer->wanted || is_of(each, consumer->wanted)))
            likely = ridl_likelier_name(consumer->contract, likely, each->contract);
    snprintf(fix, SENTENCE_SIZE, "start a provider with the same RIDL_DOMAIN and RIDL_DIR%s%s",
             likely ? "; the nearest that has one is " : "", likely ? likely : "");
    return fix;
}

static const char *fix_for_refused(const ridl_endpoint_report *consumer)
{
    if (consumer->status == RIDL_AMBIGUOUS)
        return "name the provider when connecting, or stop one of them";
    if (consumer->status == RIDL_MISMATCH)
        return strstr(consumer->reason, "transport")
                   ? "give both ends the same RIDL_TRANSPORT, or unset it for both"
                   : "build both from one contract and the same types; `ridl describe` prints the "
                     "provider's";
    return "raise that limit, or ask for less";
}

/* False if there is nothing wrong with it. */
static bool check_consumer(const ridl_survey *survey, const ridl_endpoint_report *consumer,
                           enum grade waiting)
{
    char fix[SENTENCE_SIZE];
    const char *node = consumer->node->name;
    if (consumer->status == RIDL_NO_PROVIDER)
        report((struct finding){waiting, "links", fix_for_waiting(survey, consumer, fix)},
               "'%s' is waiting: %s", node, consumer->reason);
    else if (consumer->status != RIDL_OK)
        report((struct finding){PROBLEM, "links", fix_for_refused(consumer)}, "'%s' is refused: %s",
               node, consumer->reason);
    else if (consumer->link.fell_back)
        report((struct finding){WARNING, "links",
                                "see 'transport' above, or name larger pools in RIDL_POOLS"},
               "'%s' has %s on %s: %s", node, consumer->contract, consumer->link.transport,
               consumer->link.why);
    return consumer->status != RIDL_OK || consumer->link.fell_back;
}

static void check_presence(const ridl_node_report *node)
{
    char fix[SENTENCE_SIZE];
    snprintf(fix, sizeof fix, "let it go on in its debugger, or: kill -CONT %d", node->pid);
    if (node->presence != RIDL_ANSWERED)
        report((struct finding){WARNING, "nodes", node->presence == RIDL_PAUSED ? fix : NULL},
               "'%s'%s makes no new links", node->name, presence_note(node));
}

void check_links(const ridl_survey *survey)
{
    EACH_NODE (node, survey)
        check_presence(node);
    size_t fine = 0;
    EACH_ENDPOINT (each, survey)
        if (!each->provides && !each->observes)
            fine += !check_consumer(survey, each, WARNING);
    report((struct finding){FINE, .subject = "links"}, "%zu %s as asked", fine,
           fine == 1 ? "consumer is linked" : "consumers are linked");
    forget_others();
}

static bool check_is_there(const ridl_survey *survey, const char *name)
{
    if (has_node(survey, name))
        return true;
    char fix[SENTENCE_SIZE] = "start it with the same RIDL_DOMAIN and RIDL_DIR";
    const char *likely = NULL;
    EACH_NODE (node, survey)
        likely = ridl_likelier_name(name, likely, node->name);
    if (likely)
        snprintf(fix, sizeof fix, "did you mean '%s'?", likely);
    survey_others(survey);
    for (size_t i = 0; i < others.count; i++)
        if (has_node(others.surveys[i], name))
            snprintf(fix, sizeof fix, "it is in domain '%s'; give both the same RIDL_DOMAIN",
                     others.surveys[i]->domain);
    report((struct finding){PROBLEM, "nodes", fix}, "domain '%s' has no node '%s'", survey->domain,
           name);
    return false;
}

/* Whether the consumer had anything to do with that provider. */
static bool explain_consumer(const ridl_survey *survey, const ridl_endpoint_report *consumer,
                             const char *provider)
{
    const char *node = consumer->node->name;
    bool is_offered = find_provider(survey, provider, consumer->contract);
    if (consumer->provider && is_of(consumer->provider, provider))
        report((struct finding){FINE, .subject = "links"}, "'%s' is linked to %s of '%s'%s%s", node,
               consumer->contract, provider, *consumer->link.transport ? ", on " : "",
               consumer->link.transport);
    else if (consumer->provider && is_offered)
        report(
            (struct finding){PROBLEM, "links", "name the other when connecting, or use RIDL_REMAP"},
            "'%s' is linked to %s of '%s', not of '%s'", node, consumer->contract,
            consumer->provider->node->name, provider);
    else if (!consumer->provider && (is_offered || strcmp(consumer->wanted, provider) == 0))
        check_consumer(survey, consumer, PROBLEM);
    else
        return false;
    return true;
}

static void add_endpoints(struct text *text, const ridl_survey *survey, const char *node)
{
    size_t count = 0;
    text_printf(text, "'%s'", node);
    EACH_ENDPOINT (each, survey)
        if (is_of(each, node))
            text_printf(text, "%s %s %s", count++ ? "," : "",
                        each->provides ? "provides" : "consumes", each->contract);
    text_add(text, count ? "" : " has no endpoints");
}

static void explain_present_pair(const ridl_survey *survey, const char *first, const char *second)
{
    EACH_NODE (node, survey)
        if (strcmp(node->name, first) == 0 || strcmp(node->name, second) == 0)
            check_presence(node);
    bool are_related = false;
    EACH_ENDPOINT (each, survey)
        if (!each->provides && (is_of(each, first) || is_of(each, second)))
            are_related |= explain_consumer(survey, each, is_of(each, first) ? second : first);
    if (are_related)
        return;
    struct text text = {0};
    add_endpoints(&text, survey, first);
    text_add(&text, "; ");
    add_endpoints(&text, survey, second);
    report((struct finding){PROBLEM, "links",
                            "one must provide a contract, and the other connect to the same id"},
           "neither consumes what the other provides: %.*s", (int)text.length, text.data);
    free(text.data);
}

void explain_pair(const ridl_survey *survey, const char *first, const char *second)
{
    bool has_first = check_is_there(survey, first), has_second = check_is_there(survey, second);
    if (has_first && has_second)
        explain_present_pair(survey, first, second);
    forget_others();
}
