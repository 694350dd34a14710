/* Fills in the templates of templates.h for one contract. */
#include "ridlc/emit/emitter.h"
#include "ridlc/emit/templates.h"

#include <string.h>

/* In the order of `values` below. */
static const char placeholders[] = "IORMXN";
enum {
    STREAM_MESSAGE = RIDL_ROLE_COUNT,
    PREFIX,
    NAME
};

static unsigned traits_of(const ridl_contract *contract)
{
    unsigned traits = 0;
    for (unsigned role = 0; role < RIDL_ROLE_COUNT; role++)
        traits |= contract->types[role] ? 1U << role : 0;
    for (uint32_t i = 0; i < contract->annotation_count; i++)
        if (!contract->annotations[i].field &&
            strcmp(contract->annotations[i].key, "interruptible") == 0)
            traits |= TRAIT_INTERRUPTIBLE;
    return traits;
}

static void expand(emitter *self, const char *text, const char *end, const char *const values[])
{
    for (const char *at; (at = memchr(text, '$', (size_t)(end - text)));) {
        emit(self, "%.*s", (int)(at - text), text);
        if (at[1] != 'i' && at[1] != 'r') {
            emit(self, "%s", values[strchr(placeholders, at[1]) - placeholders]);
            text = at + 2;
            continue;
        }
        const char *bar = strchr(at, '|'), *close = strchr(bar, ']');
        if (*values[at[1] == 'i' ? RIDL_ROLE_INPUT : RIDL_ROLE_RESULT])
            expand(self, at + 3, bar, values);
        else
            expand(self, bar + 1, close, values);
        text = close + 1;
    }
    emit(self, "%.*s", (int)(end - text), text);
}

void emit_wrappers(emitter *self, const ridl_contract *contract)
{
    const char *values[NAME + 1] = {[PREFIX] = emit_contract_prefix(self, contract)};
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        values[role] = contract->types[role] ? emit_struct_name(self, contract->types[role]) : "";
    values[STREAM_MESSAGE] =
        values[contract->kind == RIDL_INPUT_STREAM ? RIDL_ROLE_INPUT : RIDL_ROLE_OUTPUT];
    unsigned traits = traits_of(contract);
    for (const wrapper *row = wrapper_templates; row->suffix; row++) {
        if (!(row->kinds & 1U << contract->kind) || (row->needs & ~traits))
            continue;
        values[NAME] = emit_declare(self, "%s_%s", values[PREFIX], row->suffix);
        emit(self, "\n");
        expand(self, row->text, row->text + strlen(row->text), values);
    }
}
