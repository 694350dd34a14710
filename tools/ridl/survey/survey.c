#include "tools/ridl/survey/survey.h"

#include "tools/ridl/address.h"
#include "tools/ridl/console.h"

#include <inttypes.h>
#include <stdlib.h>

const ridl_survey *take_survey(ridl_node *node)
{
    const ridl_survey *survey;
    if (ridl_inspect(node, SURVEY_PATIENCE, &survey) != RIDL_OK)
        complain_of_ridl();
    return survey;
}

bool is_own_node(const ridl_node_report *node, const ridl_node *own)
{
    return strcmp(node->name, ridl_node_name(own)) == 0;
}

bool is_addressed(const ridl_endpoint_report *endpoint, const char *address)
{
    const ridl_endpoint_report *provider = endpoint->provides ? endpoint : endpoint->provider;
    return !address || address_matches(address, provider ? provider->node->name : endpoint->wanted,
                                       endpoint->contract);
}

bool check_addressed(const ridl_survey *survey, const char *address)
{
    const char *likely = NULL, *colon = address ? strchr(address, ':') : NULL;
    EACH_ENDPOINT (each, survey) {
        if (is_addressed(each, address))
            return true;
        for (const char *end = each->contract; end; end = strchr(end, '/')) {
            end += *end == '/';
            likely = ridl_likelier_name(colon ? colon + 1 : address, likely, end);
        }
    }
    if (likely)
        complain("no live channel is '%s'; did you mean '%s'?", address, likely);
    else if (address)
        complain("no live channel is '%s'", address);
    return !address;
}

const ridl_endpoint_report *next_consumer(const ridl_survey *survey,
                                          const ridl_endpoint_report *provider,
                                          const ridl_endpoint_report *last)
{
    const ridl_endpoint_report *end = survey->endpoints + survey->endpoint_count;
    while (++last < end && strcmp(last->contract, provider->contract) == 0)
        if (last->provider == provider)
            return last;
    return NULL;
}

const char *presence_note(const ridl_node_report *node)
{
    static const char *const notes[] = {
        [RIDL_ANSWERED] = "", [RIDL_PAUSED] = " (paused)", [RIDL_SILENT] = " (not answering)"};
    return notes[node->presence];
}

void json_figure(struct text *text, const char *key, int64_t value)
{
    json_key(text, key);
    if (value == RIDL_UNKNOWN)
        text_add(text, "null");
    else
        text_printf(text, "%" PRId64, value);
}

void json_channel(struct text *text, const ridl_endpoint_report *provider)
{
    json_string(text, "contract", provider->contract);
    json_string(text, "node", provider->node->name);
    json_string(text, "channel", provider->channel);
    json_string(text, "kind", kind_name(provider->kind));
    text_printf(text, ",\"version\":\"%u.%u\"", provider->major_version, provider->minor_version);
    json_figure(text, "sequence", provider->sequence);
    json_figure(text, "bytes", provider->bytes);
    json_figure(text, "memory", provider->memory);
}

void json_link(struct text *text, const ridl_endpoint_report *consumer)
{
    const ridl_link_report *link = &consumer->link;
    json_string(text, "node", consumer->node->name);
    json_string(text, "transport", link->transport);
    json_string(text, "why", link->why);
    text_printf(text, ",\"lossless\":%s", link->lossless ? "true" : "false");
    json_figure(text, "lag", link->lag);
    json_figure(text, "lost", link->lost);
    json_figure(text, "held", link->held);
}

void print_text(struct text *text)
{
    need_memory(text->failed ? NULL : text);
    if (text->length)
        fwrite(text->data, 1, text->length, stdout);
    fflush(stdout);
    free(text->data);
    *text = (struct text){0};
}
