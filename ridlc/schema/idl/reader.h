/* What the files that read IDL share. Reading ends at the first fault: a call that gives false or
 * NULL has reported it. */
#ifndef RIDLC_SCHEMA_IDL_READER_H
#define RIDLC_SCHEMA_IDL_READER_H

#include "ridlc/schema/idl/idl.h"
#include "ridlc/schema/lexer.h"

/* Lines of .msg text, each with the IDL that it came from. */
typedef struct idl_lines {
    strbuf text;
    schema_place *origins;
    size_t count;
} idl_lines;

typedef struct idl_value {
    const char *literal; /* as in a .msg file; NULL: there is none */
    const char *string;  /* unquoted; NULL if it is no string */
} idl_value;

typedef struct idl_enum {
    const char *name;
    dict *numbers; /* as text, by enumerator */
} idl_enum;

typedef struct idl_type {
    const char *base;   /* as in a .msg file: "float64", "string<=8" or "pkg/T" */
    const char *bounds; /* "[3]", "[<=3]", "[]" or "" */
    const idl_enum *enumeration;
} idl_type;

/* A type or a value. */
typedef struct idl_symbol {
    idl_type type;
    idl_value value;
} idl_symbol;

/* The annotations that mean something here. */
typedef struct idl_notes {
    const char *comment; /* @verbatim, or NULL */
    idl_value initial;   /* @default */
    idl_value number;    /* @value */
} idl_notes;

/* A struct and the constants of its "_Constants" module, which may come first. */
typedef struct idl_struct {
    schema_place place; /* nowhere until the struct itself is met */
    type_name name;
    idl_lines heading, constants, fields;
    dict *constant_names, *enums;
    bool is_added;
} idl_struct;

typedef struct idl_reader {
    lexer tokens;
    schema_store *store;
    idl_file *file;
    const char *scope;        /* "pkg/msg/", or "" */
    const char *struct_scope; /* "pkg/msg/T_Constants/", or NULL outside a struct */
    strbuf key;               /* for looking a name up */
    dict *structs;            /* by scoped name */
} idl_reader;

/* tokens.c */
void idl_scan(schema_store *store, schema_place *place, token *next);
bool idl_expect(idl_reader *self, const char *mark);
bool idl_identifier(idl_reader *self, const char *what, token *name);

/* expressions.c */
void idl_define(idl_reader *self, const char *name, idl_symbol symbol);
bool idl_read_value(idl_reader *self, idl_value *value);
bool idl_read_type(idl_reader *self, idl_type *type);
/* A name, and any array bound after it, which `type` gains. */
bool idl_read_declarator(idl_reader *self, idl_type *type, token *name);
bool idl_read_notes(idl_reader *self, idl_notes *notes);

/* structs.c */
idl_struct *idl_struct_named(idl_reader *self, const char *scoped_name);
void idl_add_comment(idl_reader *self, idl_lines *lines, schema_place origin, const char *comment);
void idl_add_constant(idl_reader *self, idl_struct *owner, token name, const char *type,
                      const char *literal);
void idl_add_field(idl_reader *self, idl_struct *owner, schema_place origin, const idl_type *type,
                   const char *name, const idl_notes *notes);
void idl_enter_structs(idl_reader *self);

#endif
