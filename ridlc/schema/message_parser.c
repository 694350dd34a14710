/* The lines of one message: fields, constants and comments. */
#include "ridlc/schema/message.h"
#include "ridlc/schema/source.h"
#include "ridlc/schema/utf8.h"
#include "ridlc/schema/value.h"

#include <string.h>

typedef struct parser {
    schema_store *store;
    schema_message *message;
    const char *package;
    schema_place place;
    dict *names;
    strbuf pending;    /* comment lines that wait for a declaration */
    strbuf *continued; /* the comment of the declaration just above */
    ptrdiff_t indent;  /* of that declaration */
} parser;

static bool at_line_end(parser *self)
{
    self->place.at = utf8_skip_blanks(self->place.at);
    return *self->place.at == '\n' || *self->place.at == '#';
}

static const char *take_word(parser *self)
{
    const char *start = self->place.at;
    while (!utf8_blank(self->place.at) && !strchr("#\n", *self->place.at) &&
           (*self->place.at != '=' || (self->place.at > start && self->place.at[-1] == '<')))
        self->place.at++;
    return arena_copy(&self->store->memory, start, (size_t)(self->place.at - start));
}

static void take_comment(parser *self, strbuf *comment)
{
    const char *text = utf8_skip_blanks(self->place.at + strspn(self->place.at, "#"));
    strbuf_add(&self->store->memory, comment, text, strcspn(text, "\n") + 1);
}

static strbuf *add_constant(parser *self, schema_place name_place, ridl_field *field)
{
    schema_store *store = self->store;
    if (field->item == RIDL_ITEM_MESSAGE || field->shape != RIDL_SHAPE_SINGLE) {
        report_error(store, name_place, "a constant is a single number, bool or string");
        report_suggestion(store, "a field's default follows its name with no '='");
        return NULL;
    }
    if (!name_check(store, name_place, "a constant's name", field->name, NAME_CONSTANT)) {
        report_suggestion(store, "write it in capitals, or drop the '=' for a field's default");
        return NULL;
    }
    self->place.at = utf8_skip_blanks(self->place.at + 1);
    if (!value_parse(store, &self->place, field))
        return NULL;
    schema_message *message = self->message;
    schema_constant constant = {field->name, field->item, field->defaults, self->pending};
    ARENA_PUSH(&store->memory, message->constants, message->constant_count, constant);
    return &message->constants[message->constant_count - 1].comment;
}

static strbuf *add_field(parser *self, schema_place name_place, ridl_field *field,
                         schema_member member)
{
    schema_store *store = self->store;
    if (!name_check(store, name_place, "a field's name", field->name, NAME_ANY_CASE))
        return NULL;
    if (!name_has_style(field->name, NAME_SNAKE)) {
        report_warning(store, name_place, "ROS 2 refuses capitals in a field's name");
        report_likely(store, name_restyled(store, field->name, NAME_SNAKE));
    }
    if (!at_line_end(self)) {
        if (field->item == RIDL_ITEM_MESSAGE) {
            report_error(store, self->place, "a field of a message type cannot have a default");
            return NULL;
        }
        if (!value_parse(store, &self->place, field))
            return NULL;
    }
    schema_message *message = self->message;
    size_t member_count = message->type.field_count;
    member.comment = self->pending;
    ARENA_PUSH(&store->memory, message->members, member_count, member);
    ARENA_PUSH(&store->memory, message->fields, message->type.field_count, *field);
    return &message->members[member_count - 1].comment;
}

static const char *full_type_name(parser *self, schema_place place, const char *written)
{
    schema_store *store = self->store;
    type_name name;
    bool is_comment = strncmp(written, "//", 2) == 0 || strncmp(written, "/*", 2) == 0;
    if ((is_comment || !strchr(written, '/')) && !name_has_style(written, NAME_TYPE)) {
        report_error(store, place, "there is no type '%.200s'", written);
        if (is_comment)
            report_suggestion(store, "a comment begins with '#'");
        report_likely(store, primitive_meant(written));
        return NULL;
    }
    if (!type_name_parse(store, place, written, self->package, &name))
        return NULL;
    if (!name.is_message) {
        report_error(store, place, "a field cannot be a whole %s", name.family->word);
        report_suggestion(store, "name one part, such as '%s%s'", name.full,
                          name.family->suffixes[0]);
        return NULL;
    }
    return name.full;
}

/* Gives the declaration's comment, or NULL after a report. */
static strbuf *parse_declaration(parser *self)
{
    schema_store *store = self->store;
    schema_member member = {.place = self->place};
    ridl_field field = {0};
    const char *base = type_spec_parse(store, member.place, take_word(self), &field);
    if (!base)
        return NULL;
    if (field.item == RIDL_ITEM_MESSAGE) {
        member.type_name = full_type_name(self, member.place, base);
        if (!member.type_name)
            return NULL;
    }
    if (at_line_end(self)) {
        report_error(store, self->place, "expected a name after the type");
        return NULL;
    }
    const schema_place name_place = self->place;
    field.name = take_word(self);
    if (!dict_mark(&store->memory, &self->names, field.name)) {
        report_error(store, name_place, "'%.200s' is declared twice", field.name);
        return NULL;
    }
    bool is_constant = !at_line_end(self) && *self->place.at == '=';
    strbuf *comment = is_constant ? add_constant(self, name_place, &field)
                                  : add_field(self, name_place, &field, member);
    if (comment && !at_line_end(self)) {
        report_error(store, self->place, "expected the end of the line after the value");
        return NULL;
    }
    return comment;
}

/* A first paragraph of comments is about the message. Any other belongs to the declaration below
 * it, unless it is indented under the one above. */
static void parse_line(parser *self)
{
    const char *line = self->place.at;
    if (!at_line_end(self)) {
        self->indent = self->place.at - line;
        self->continued = parse_declaration(self);
        self->pending = (strbuf){0};
        if (self->continued && *self->place.at == '#')
            take_comment(self, self->continued);
        return;
    }
    if (*self->place.at == '\n' || self->place.at - line <= self->indent)
        self->continued = NULL;
    if (*self->place.at == '#') {
        take_comment(self, self->continued ? self->continued : &self->pending);
    } else if (!self->names && !self->message->comment.length) {
        self->message->comment = self->pending;
        self->pending = (strbuf){0};
    } else if (self->pending.length) {
        take_comment(self, &self->pending);
    }
}

schema_message *message_parse(schema_store *store, schema_unit *unit, const char *name,
                              schema_place start, const char *end)
{
    schema_message *message = arena_alloc(&store->memory, sizeof *message);
    message->unit = unit;
    message->type.name = name;
    message->type.text = source_pieces(store, start.at, (size_t)(end - start.at));

    parser self = {.store = store, .message = message, .place = start};
    self.package = arena_copy(&store->memory, name, strcspn(name, "/"));
    size_t errors = start.source->errors;
    while (self.place.at < end && start.source->errors <= SCHEMA_MAX_REPORTS) {
        parse_line(&self);
        self.place.at = strchr(self.place.at, '\n') + 1;
    }
    if (!self.names && !message->comment.length)
        message->comment = self.pending;
    message->type.fields = message->fields;
    unit->malformed |= start.source->errors > errors || self.place.at < end;
    return message;
}
