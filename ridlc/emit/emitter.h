/* What the parts of the C emitter share. */
#ifndef RIDLC_EMIT_EMITTER_H
#define RIDLC_EMIT_EMITTER_H

#include "ridlc/schema/unit.h"

typedef struct emitter {
    arena *memory;
    schema_store *store;
    dict *owners; /* the unit that declares each C name, across all headers */
    const schema_unit *unit;
    bool refused; /* this unit has had its error */
    strbuf out;
} emitter;

PRINTF_LIKE(2, 3) void emit(emitter *self, const char *format, ...);

/* names.c */

/* Makes a name at file scope, and refuses one that is taken. Every such name comes from here. */
PRINTF_LIKE(2, 3) const char *emit_declare(emitter *self, const char *format, ...);
const char *emit_contract_prefix(emitter *self, const ridl_contract *contract);
const char *emit_struct_name(emitter *self, const ridl_type *type);
const char *emit_member_name(emitter *self, const char *field);
/* With '_' for each '/'. */
const char *emit_flattened(emitter *self, const char *path);

/* literals.c: users' text and values, as C that means only that */

/* Whole lines at `indent`; nothing if the text is blank. */
void emit_comment(emitter *self, const char *indent, const char *text);
/* NULL for NULL. */
void emit_string(emitter *self, const char *text);
/* One of a field's `defaults`. */
void emit_value(emitter *self, ridl_item item, const void *values, size_t index);
/* A descriptor's text, as the array `name`. */
void emit_text(emitter *self, const char *name, const char *const *pieces);

/* message.c: the struct, its constants and its descriptor */
void emit_message(emitter *self, const schema_message *message);

/* contract.c */
void emit_contract_comment(emitter *self, const ridl_contract *contract);
void emit_contract(emitter *self, const ridl_contract *contract);

/* wrappers.c: the typed endpoints and functions of the contract's kind */
void emit_wrappers(emitter *self, const ridl_contract *contract);

/* fingerprint.c: differs between two units unless either header could stand for the other */
uint64_t emit_fingerprint(emitter *self, const schema_unit *unit);

#endif
