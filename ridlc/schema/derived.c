#include "ridlc/schema/derived.h"

#include "ridlc/schema/message.h"
#include "ridlc/schema/source.h"

#include <string.h>

#define EVENT(service)                                                                             \
    "service_msgs/ServiceEventInfo info\n"                                                         \
    "$" service "_Request[<=1] request\n"                                                          \
    "$" service "_Response[<=1] response\n"
#define GOAL_ID "unique_identifier_msgs/UUID goal_id\n"

/* '$' stands for the service or action. */
static const struct derivation {
    const char *family, *suffix, *text;
} derivations[] = {
    {"srv", "_Event", EVENT("")},
    {"action", "_SendGoal_Request", GOAL_ID "$_Goal goal\n"},
    {"action", "_SendGoal_Response", "bool accepted\nbuiltin_interfaces/Time stamp\n"},
    {"action", "_SendGoal_Event", EVENT("_SendGoal")},
    {"action", "_GetResult_Request", GOAL_ID},
    {"action", "_GetResult_Response", "int8 status\n$_Result result\n"},
    {"action", "_GetResult_Event", EVENT("_GetResult")},
    {"action", "_FeedbackMessage", GOAL_ID "$_Feedback feedback\n"},
};

static const char *const bookkeeping[][2] = {
    {"builtin_interfaces/msg/Time", "int32 sec\nuint32 nanosec\n"},
    {"unique_identifier_msgs/msg/UUID", "uint8[16] uuid\n"},
    {"service_msgs/msg/ServiceEventInfo",
     "uint8 REQUEST_SENT=0\nuint8 REQUEST_RECEIVED=1\nuint8 RESPONSE_SENT=2\n"
     "uint8 RESPONSE_RECEIVED=3\nuint8 event_type\nbuiltin_interfaces/Time stamp\n"
     "char[16] client_gid\nint64 sequence_number\n"},
};

static const struct derivation *derivation_of(const type_family *family, const char *word)
{
    for (size_t i = 0; i < COUNT_OF(derivations); i++)
        if (strcmp(family->word, derivations[i].family) == 0 &&
            name_ends_with(word, derivations[i].suffix))
            return &derivations[i];
    return NULL;
}

const char *derived_suffix(const type_family *family, const char *word)
{
    const struct derivation *derivation = derivation_of(family, word);
    return derivation ? derivation->suffix : NULL;
}

static schema_unit *add_text(schema_store *store, const type_name *name, const char *text)
{
    schema_place start = source_named(store, name->full);
    start.source->text = start.at = text;
    return types_add(store, name, start, strchr(text, '\0'));
}

schema_unit *derived_add(schema_store *store, const type_name *name)
{
    const struct derivation *derivation = derivation_of(name->family, name->full);
    if (!derivation)
        return NULL;
    type_name used;
    for (size_t i = 0; i < COUNT_OF(bookkeeping); i++)
        if (!dict_find(store->types, bookkeeping[i][0]) &&
            type_name_parse(store, NOWHERE, bookkeeping[i][0], NULL, &used))
            add_text(store, &used, bookkeeping[i][1]);
    strbuf text = {0};
    for (const char *at = derivation->text; *at; at++)
        strbuf_add(&store->memory, &text, *at == '$' ? name->unit : at,
                   *at == '$' ? strlen(name->unit) : 1);
    return add_text(store, name, strbuf_text(&text));
}
