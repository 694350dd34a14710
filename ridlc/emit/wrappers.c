/* The typed API of each kind of contract, as templates. A row declares the one name that is the
 * contract's prefix and the row's suffix, and that name is checked for clashes like any other.
 *
 *   $N   that name                 $I $O $R   the struct of the input, output or result role;
 *   $X   the contract's prefix                a row that uses a role the contract lacks is left out
 */
#include "ridlc/emit/emitter.h"

#include <string.h>

typedef struct wrapper {
    ridl_kind kind;
    const char *suffix;
    const char *text;
} wrapper;

#define OPAQUE "typedef struct $N $N;\n"

#define FUNCTION(parameters, body)                                                                 \
    "RIDL_UNUSED static inline ridl_status $N(\n    " parameters ")\n{\n" body "}\n"

#define FORWARDS(call) "    return " call ";\n"

/* The library writes to `untyped`, since writing through a cast of `out` would break aliasing. */
#define YIELDS(out, type, untyped_type, call)                                                      \
    "    " untyped_type " *untyped = NULL;\n"                                                      \
    "    ridl_status status = " call ";\n"                                                         \
    "    *" out " = status == RIDL_OK ? (" type " *)untyped : NULL;\n"                             \
    "    return status;\n"

static const wrapper wrappers[] = {
    {RIDL_OUTPUT_STREAM, "publisher", OPAQUE},
    {RIDL_OUTPUT_STREAM, "subscriber", OPAQUE},
    {RIDL_OUTPUT_STREAM, "provide",
     FUNCTION("ridl_node *node, const ridl_publisher_options *options, $X_publisher **publisher",
              YIELDS("publisher", "$X_publisher", "ridl_publisher",
                     "ridl_provide_publisher(node, &$X_contract, options, &untyped)"))},
    {RIDL_OUTPUT_STREAM, "loan",
     FUNCTION("$X_publisher *publisher, size_t room, $O **message",
              YIELDS("message", "$O", "void",
                     "ridl_loan((ridl_publisher *)publisher, room, &untyped)"))},
    {RIDL_OUTPUT_STREAM, "publish",
     FUNCTION("$X_publisher *publisher, $O *message",
              FORWARDS("ridl_publish((ridl_publisher *)publisher, message)"))},
    {RIDL_OUTPUT_STREAM, "discard",
     FUNCTION("$X_publisher *publisher, $O *message",
              FORWARDS("ridl_discard((ridl_publisher *)publisher, message)"))},
    {RIDL_OUTPUT_STREAM, "connect",
     FUNCTION("ridl_node *node, const char *provider, const ridl_subscriber_options *options,\n"
              "    $X_subscriber **subscriber",
              YIELDS("subscriber", "$X_subscriber", "ridl_subscriber",
                     "ridl_connect_subscriber(node, &$X_contract, provider, options, &untyped)"))},
    {RIDL_OUTPUT_STREAM, "take",
     FUNCTION("$X_subscriber *subscriber, int64_t timeout, const $O **message",
              YIELDS("message", "const $O", "const void",
                     "ridl_take((ridl_subscriber *)subscriber, timeout, &untyped)"))},
    {RIDL_OUTPUT_STREAM, "release",
     FUNCTION("$X_subscriber *subscriber, const $O *message",
              FORWARDS("ridl_release((ridl_subscriber *)subscriber, message)"))},
};

/* In the order of `values` below. */
static const char placeholders[] = "IORXN";
enum {
    PREFIX = RIDL_ROLE_COUNT,
    NAME
};

static size_t placeholder_at(const char *dollar)
{
    return (size_t)(strchr(placeholders, dollar[1]) - placeholders);
}

static bool applies(const wrapper *row, const ridl_contract *contract)
{
    for (const char *at = row->text; (at = strchr(at, '$')); at++)
        if (placeholder_at(at) < RIDL_ROLE_COUNT && !contract->types[placeholder_at(at)])
            return false;
    return row->kind == contract->kind;
}

void emit_wrappers(emitter *self, const ridl_contract *contract)
{
    const char *values[NAME + 1] = {[PREFIX] = emit_contract_prefix(self, contract)};
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        values[role] = contract->types[role] ? emit_struct_name(self, contract->types[role]) : "";
    for (const wrapper *row = wrappers; row < wrappers + COUNT_OF(wrappers); row++) {
        if (!applies(row, contract))
            continue;
        values[NAME] = emit_declare(self, "%s_%s", values[PREFIX], row->suffix);
        emit(self, "\n");
        const char *text = row->text;
        for (const char *at; (at = strchr(text, '$')); text = at + 2)
            emit(self, "%.*s%s", (int)(at - text), text, values[placeholder_at(at)]);
        emit(self, "%s", text);
    }
}
