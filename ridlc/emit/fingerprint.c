/* The type hash leaves out defaults and constants, which a program would miss. Comments and
 * descriptions do not count, so the catalog's types and a ROS 2 install's go together. */
#include "ridlc/emit/emitter.h"
#include "ridlc/schema/closure.h"

#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

static void describe_values(emitter *self, const ridl_type *type)
{
    const schema_message *message = schema_message_of(type);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const ridl_field *field = &type->fields[i];
        for (uint32_t j = 0; j < field->default_count; j++) {
            emit(self, "\n%s.%s=", type->name, field->name);
            emit_value(self, field->item, field->defaults, j);
        }
    }
    for (size_t i = 0; i < message->constant_count; i++) {
        emit(self, "\n%s.%s=", type->name, message->constants[i].name);
        emit_value(self, message->constants[i].item, message->constants[i].value, 0);
    }
}

static void describe_type(emitter *self, const ridl_type *type)
{
    emit(self, "\n%s", type ? type->hash : "");
    if (!type)
        return;
    describe_values(self, type);
    const ridl_type **used = schema_closure(&type, 1);
    if (!used)
        arena_give_up(self->memory);
    for (size_t i = 0; used[i]; i++)
        describe_values(self, used[i]);
    free(used);
}

static void describe_contract(emitter *self, const ridl_contract *contract)
{
    emit(self, "%s %d %u.%u", contract->id, (int)contract->kind, contract->major_version,
         contract->minor_version);
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const ridl_annotation *row = &contract->annotations[i];
        if (strcmp(row->key, "desc") == 0)
            continue;
        emit(self, "\n%d %s ", (int)row->role, row->key);
        emit_string(self, row->field);
        emit_string(self, row->parameter);
        emit_string(self, row->value);
    }
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        describe_type(self, contract->types[role]);
}

uint64_t emit_fingerprint(emitter *self, const schema_unit *unit)
{
    emitter description = {.memory = self->memory};
    if (unit->contract)
        describe_contract(&description, unit->contract);
    for (size_t i = 0; !unit->contract && i < SCHEMA_MAX_PARTS && unit->messages[i]; i++)
        describe_type(&description, &unit->messages[i]->type);

    struct sha256_ctx digest;
    uint64_t fingerprint;
    sha256_init(&digest);
    sha256_update(&digest, description.out.length, (const uint8_t *)description.out.data);
    sha256_digest(&digest, sizeof fingerprint, (uint8_t *)&fingerprint);
    return fingerprint;
}
