/* What lies around messages: the parts of a service or action, and the sections of a complete
 * definition. */
#include "ridlc/schema/idl/idl.h"
#include "ridlc/schema/message.h"
#include "ridlc/schema/package.h"
#include "ridlc/schema/source.h"
#include "ridlc/schema/utf8.h"

#include <string.h>

#define IDL_HEADING "IDL: "

enum {
    SECTION_RULE_LENGTH = 80
};

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

/* The first line that is `length` times `mark`, or `end`. */
static const char *find_rule(const char *line, const char *end, const char *mark, size_t length)
{
    for (; line < end; line = next_line(line)) {
        const char *at = utf8_skip_blanks(line);
        if (strspn(at, mark) == length && strchr("#\n", *utf8_skip_blanks(at + length)))
            break;
    }
    return line;
}

static void parse_parts(schema_store *store, schema_unit *unit, const type_name *name,
                        const char *end)
{
    size_t count = name->is_message ? 1 : name->family->part_count;
    schema_place start = unit->place;
    for (size_t i = 0; i < count; i++) {
        const char *rule = find_rule(start.at, end, "-", 3);
        const char *part = arena_printf(&store->memory, "%s%s", name->full,
                                        name->is_message ? "" : name->family->suffixes[i]);
        unit->messages[i] = message_parse(store, unit, part, start, rule);
        if (!dict_find(store->messages, part))
            dict_put(&store->memory, &store->messages, part, unit->messages[i]);
        start.at = rule;
        if ((rule == end) != (i + 1 == count)) {
            if (count == 1)
                report_error(store, start, "a message has no '---'; a service or an action does");
            else
                report_error(store, start, "a .%s file has %zu parts, with '---' between them",
                             name->family->word, count);
            unit->malformed = true;
            return;
        }
        if (rule != end)
            start.at = next_line(rule);
    }
}

schema_unit *types_add(schema_store *store, const type_name *name, schema_place start,
                       const char *end)
{
    /* Some writers of definitions put a blank line before each rule. */
    size_t length = (size_t)(end - start.at);
    while (length && start.at[length - 1] == '\n')
        length--;
    const char *text = arena_copy(&store->memory, start.at, length);

    schema_unit *unit = dict_get(store->types, name->full);
    if (unit && strcmp(unit->text, text) != 0) {
        report_error(store, start, "'%s' is already defined otherwise, in %s", name->full,
                     unit->place.source->path);
        return NULL;
    }
    if (!unit) {
        unit = arena_alloc(&store->memory, sizeof *unit);
        *unit = (schema_unit){.name = name->full, .place = start, .text = text};
        dict_put(&store->memory, &store->types, unit->name, unit);
        parse_parts(store, unit, name, end);
    }
    return unit;
}

static schema_unit *add_from_idl(schema_store *store, const type_name *name, const char *path)
{
    const idl_file *file = idl_add_file(store, path);
    schema_unit *unit = dict_get(store->types, name->full);
    if (!unit && file && !file->start.source->errors) {
        report_error(store, source_named(store, path), "it does not define '%s'", name->full);
        report_suggestion(store,
                          "its modules and its struct must be named like its folders and it");
    }
    return unit;
}

schema_unit *types_add_file(schema_store *store, const type_name *name, const char *path)
{
    schema_unit *unit = is_idl_file(path) ? add_from_idl(store, name, path) : NULL;
    if (unit)
        return unit;
    schema_source *source = is_idl_file(path) ? NULL : source_from_file(store, path);
    if (source)
        return types_add(store, name, (schema_place){source, source->text},
                         strchr(source->text, '\0'));
    if (!dict_find(store->types, name->full)) {
        /* So that its users neither report it again nor get another of that name. */
        unit = arena_alloc(&store->memory, sizeof *unit);
        *unit = (schema_unit){
            .name = name->full, .place = source_named(store, path), .malformed = true, .text = ""};
        dict_put(&store->memory, &store->types, unit->name, unit);
    }
    return NULL;
}

/* The name after one of these, or NULL with a report. */
static const char *parse_heading(schema_store *store, schema_place line)
{
    static const char *const headings[] = {"MSG: ", "SRV: ", "ACTION: ", IDL_HEADING};
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        if (strncmp(line.at, headings[i], strlen(headings[i])) == 0) {
            const char *name = utf8_skip_blanks(line.at + strlen(headings[i]));
            return arena_copy(&store->memory, name, strcspn(name, " \t\n"));
        }
    }
    report_error(
        store, line,
        "expected 'MSG: package/msg/Name' or 'IDL: package/msg/Name' after the line of '='");
    return NULL;
}

/* Under the name of one part there may stand the whole service or action. */
static void add_section(schema_store *store, type_name name, schema_place start, const char *end)
{
    bool is_whole = name.family->part_count > 1 && find_rule(start.at, end, "-", 3) != end;
    if (!is_whole || type_name_parse(store, start, name.unit, NULL, &name))
        types_add(store, &name, start, end);
}

void types_add_definition(schema_store *store, const type_name *name, schema_source *source)
{
    const char *end = strchr(source->text, '\0');
    const char *rule = find_rule(source->text, end, "=", SECTION_RULE_LENGTH);
    /* An empty message uses no other, so after an empty start the type has its own heading. */
    if (rule == end || source->text + strspn(source->text, "\n") < rule)
        add_section(store, *name, (schema_place){source, source->text}, rule);
    idl_file **files = NULL;
    size_t count = 0;
    while (rule != end) {
        const schema_place heading = {source, next_line(rule)};
        const char *written = parse_heading(store, heading);
        if (!written)
            return;
        const schema_place start = {source, next_line(heading.at)};
        rule = find_rule(start.at, end, "=", SECTION_RULE_LENGTH);
        type_name section;
        if (strncmp(heading.at, IDL_HEADING, strlen(IDL_HEADING)) == 0)
            ARENA_PUSH(&store->memory, files, count,
                       idl_declare_section(store, written, start, rule));
        else if (type_name_parse(store, heading, written, NULL, &section))
            add_section(store, section, start, rule);
    }
    for (size_t i = 0; i < count; i++)
        idl_parse(store, files[i]);
}
