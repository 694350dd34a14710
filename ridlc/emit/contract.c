#include "ridlc/emit/emitter.h"

#include <string.h>

static const char *const kinds[] = {
    [RIDL_OUTPUT_STREAM] = "RIDL_OUTPUT_STREAM",
    [RIDL_INPUT_STREAM] = "RIDL_INPUT_STREAM",
    [RIDL_QUERY] = "RIDL_QUERY",
    [RIDL_COMMAND] = "RIDL_COMMAND",
};

static const char *const roles[] = {
    [RIDL_ROLE_INPUT] = "RIDL_ROLE_INPUT",
    [RIDL_ROLE_OUTPUT] = "RIDL_ROLE_OUTPUT",
    [RIDL_ROLE_RESULT] = "RIDL_ROLE_RESULT",
    [RIDL_ROLE_COUNT] = "RIDL_ROLE_COUNT",
};

static void add_descriptions(emitter *self, strbuf *text, const ridl_contract *contract,
                             ridl_role role)
{
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const ridl_annotation *row = &contract->annotations[i];
        if (row->role != role || strcmp(row->key, "desc") != 0)
            continue;
        if (row->field)
            strbuf_printf(self->memory, text, "    %s: %s\n", row->field, row->value);
        else
            strbuf_printf(self->memory, text, "%s\n\n", row->value);
    }
}

void emit_contract_comment(emitter *self, const ridl_contract *contract)
{
    strbuf text = {0};
    add_descriptions(self, &text, contract, RIDL_ROLE_COUNT);
    strbuf_printf(self->memory, &text, "A %s, version %u.%u.\n",
                  schema_kind_keyword(contract->kind), contract->major_version,
                  contract->minor_version);
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        if (!contract->types[role])
            continue;
        strbuf_printf(self->memory, &text, "  %s %s\n", schema_role_keyword(contract->kind, role),
                      emit_struct_name(self, contract->types[role]));
        add_descriptions(self, &text, contract, role);
    }
    emit(self, "\n");
    emit_comment(self, "", text.data);
}

/* Gives the array's name. */
static const char *emit_annotations(emitter *self, const ridl_contract *contract,
                                    const char *prefix)
{
    if (!contract->annotation_count)
        return "NULL";
    const char *array = emit_declare(self, "%s_annotations", prefix);
    emit(self, "static const ridl_annotation %s[] = {\n", array);
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const ridl_annotation *row = &contract->annotations[i];
        emit(self, "    {");
        emit_string(self, row->field);
        emit(self, ", %s, \"%s\", ", roles[row->role], row->key);
        emit_string(self, row->parameter);
        emit(self, ", ");
        emit_string(self, row->value);
        emit(self, "},\n");
    }
    emit(self, "};\n");
    return array;
}

/* Such a header would hide one of <ridl/...>, or its names would be the library's. */
static bool is_ours(const ridl_contract *contract, const char *prefix)
{
    const char *name = strrchr(contract->id, '/') + 1;
    return strcmp(prefix, "ridl") == 0 ||
           (strncmp(prefix, "ridl_", 5) == 0 && strcmp(prefix + 5, name) == 0);
}

void emit_contract(emitter *self, const ridl_contract *contract)
{
    const char *prefix = emit_contract_prefix(self, contract);
    if (is_ours(contract, prefix))
        schema_refuse(self->store, self->unit->place,
                      arena_printf(self->memory, "the C name '%s' is kept for the library", prefix),
                      "use another namespace than 'ridl'");
    const char *name = emit_declare(self, "%s_contract", prefix);
    const char *text = emit_declare(self, "%s_text", prefix);
    emit(self, "\n");
    const char *annotations = emit_annotations(self, contract, prefix);
    emit_text(self, text, contract->text);
    emit(self,
         "RIDL_UNUSED static const ridl_contract %s = {\n    \"%s\", %s, /* version */ %u, %u,\n   "
         " {",
         name, contract->id, kinds[contract->kind], contract->major_version,
         contract->minor_version);
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        emit(self, "%s", role ? ", " : "");
        if (contract->types[role])
            emit(self, "&%s_type", emit_struct_name(self, contract->types[role]));
        else
            emit(self, "NULL");
    }
    emit(self, "},\n    %u, %s,\n    %s,\n};\n", contract->annotation_count, annotations, text);
    emit_wrappers(self, contract);
}
