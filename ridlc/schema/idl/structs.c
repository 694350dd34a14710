/* Structs as .msg text, and from there into the store. */
#include "ridlc/schema/idl/reader.h"
#include "ridlc/schema/message.h"
#include "ridlc/schema/source.h"

#include <string.h>

idl_struct *idl_struct_named(idl_reader *self, const char *scoped_name)
{
    idl_struct *found = dict_get(self->structs, scoped_name);
    if (!found)
        dict_put(&self->store->memory, &self->structs, scoped_name,
                 found = arena_alloc(&self->store->memory, sizeof *found));
    return found;
}

PRINTF_LIKE(4, 5)
static void add_line(idl_reader *self, idl_lines *lines, schema_place origin, const char *format,
                     ...)
{
    size_t before = lines->text.length;
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(&self->store->memory, &lines->text, format, arguments);
    va_end(arguments);
    ARENA_PUSH(&self->store->memory, lines->origins, lines->count, origin);
    self->store->idl_expansion += lines->text.length - before + sizeof origin;
}

void idl_add_comment(idl_reader *self, idl_lines *lines, schema_place origin, const char *comment)
{
    for (const char *line = comment; line && *line;) {
        size_t length = strcspn(line, "\r\n");
        add_line(self, lines, origin, "#%s%.*s\n", length ? " " : "", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

static const char *in_capitals(idl_reader *self, const char *name)
{
    return name_has_style(name, NAME_CONSTANT) ? name
                                               : name_restyled(self->store, name, NAME_CONSTANT);
}

void idl_add_constant(idl_reader *self, idl_struct *owner, token name, const char *type,
                      const char *literal)
{
    const char *capitals = in_capitals(self, name.text);
    dict_mark(&self->store->memory, &owner->constant_names, capitals);
    add_line(self, &owner->constants, name.place, "%s %s=%s\n", type, capitals, literal);
}

/* Each is named after its enum too if its own name is taken. */
static void add_enumerators(idl_reader *self, idl_struct *owner, schema_place origin,
                            const idl_enum *enumeration)
{
    arena *memory = &self->store->memory;
    if (!dict_mark(memory, &owner->enums, enumeration->name))
        return;
    for (const dict *entry = enumeration->numbers; entry; entry = dict_next(entry)) {
        token name = {.text = entry->key, .place = origin};
        if (dict_find(owner->constant_names, in_capitals(self, name.text)))
            name.text = arena_printf(memory, "%s_%s", basename(enumeration->name), name.text);
        idl_add_constant(self, owner, name, "uint32", entry->value);
    }
}

/* ROS 2 gives an array's default as a string that holds a Python tuple: "(1, 2)". */
static const char *list_literal(idl_reader *self, idl_value value)
{
    const char *tuple = value.string;
    size_t length = tuple ? strlen(tuple) : 0;
    if (length < 2 || !strchr("([", *tuple) || !strchr(")]", tuple[length - 1]) ||
        strpbrk(tuple, "\r\n"))
        return value.literal;
    return arena_printf(&self->store->memory, "[%.*s]", (int)length - 2, tuple + 1);
}

void idl_add_field(idl_reader *self, idl_struct *owner, schema_place origin, const idl_type *type,
                   const char *name, const idl_notes *notes)
{
    const char *initial =
        *type->bounds ? list_literal(self, notes->initial) : notes->initial.literal;
    if (type->enumeration)
        add_enumerators(self, owner, origin, type->enumeration);
    idl_add_comment(self, &owner->fields, origin, notes->comment);
    add_line(self, &owner->fields, origin, "%s%s %s%s%s\n", type->base, type->bounds, name,
             initial ? " " : "", initial ? initial : "");
}

static void append(arena *memory, idl_lines *whole, const idl_lines *more)
{
    strbuf_add(memory, &whole->text, strbuf_text(&more->text), more->text.length);
    for (size_t i = 0; i < more->count; i++)
        ARENA_PUSH(memory, whole->origins, whole->count, more->origins[i]);
}

static void enter_unit(idl_reader *self, const type_name *name, idl_struct *const *parts,
                       size_t count)
{
    arena *memory = &self->store->memory;
    idl_lines whole = {0};
    for (size_t i = 0; i < count; i++) {
        idl_struct *part = parts[i];
        part->is_added = true;
        if (i)
            add_line(self, &whole, part->place, "---\n");
        append(memory, &whole, &part->heading);
        if (part->heading.count)
            add_line(self, &whole, part->place, "\n");
        append(memory, &whole, &part->constants);
        if (strcmp(strbuf_text(&part->fields.text), "uint8 " SCHEMA_FILLER "\n") != 0)
            append(memory, &whole, &part->fields);
    }
    add_line(self, &whole, parts[0]->place, "%s", ""); /* a place for an empty text */

    const schema_source *original = self->file->start.source;
    schema_place start = source_named(self->store, original->path);
    start.source->text = start.at = strbuf_text(&whole.text);
    start.source->repaired = original->repaired;
    start.source->origins = whole.origins;
    schema_unit *unit = types_add(self->store, name, start, start.at + whole.text.length);
    if (!unit)
        return;
    if (unit->place.source == start.source)
        unit->idl = self->file;
    ARENA_PUSH(memory, self->file->units, self->file->unit_count, unit);
}

/* The parts of a service or action go in as one, if all are there. */
static void enter_whole(idl_reader *self, const type_name *part)
{
    const type_family *family = part->family;
    idl_struct *parts[SCHEMA_MAX_PARTS];
    type_name whole;
    for (size_t i = 0; i < family->part_count; i++) {
        parts[i] = dict_get(self->structs, arena_printf(&self->store->memory, "%s%s", part->unit,
                                                        family->suffixes[i]));
        if (!parts[i] || !parts[i]->place.source || parts[i]->is_added)
            return;
    }
    if (family->part_count > 1 &&
        type_name_parse(self->store, parts[0]->place, part->unit, NULL, &whole) &&
        !whole.is_message)
        enter_unit(self, &whole, parts, family->part_count);
}

void idl_enter_structs(idl_reader *self)
{
    for (const dict *entry = self->structs; entry; entry = dict_next(entry)) {
        idl_struct *found = entry->value;
        if (!found->place.source)
            continue;
        enter_whole(self, &found->name);
        if (!found->is_added)
            enter_unit(self, &found->name, &found, 1);
    }
}
