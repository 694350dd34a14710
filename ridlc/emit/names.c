#include "ridlc/emit/emitter.h"

#include <string.h>

#define DROPPED_PREFIX "robonix/"

/* What a member cannot be called, each between spaces. Function-like macros such as `major` do no
 * harm, since no '(' follows a member. */
static const char reserved[] =
    /* C, to C23, and GNU C */
    " alignas alignof asm auto bool break case char const constexpr continue default do double else"
    " enum extern false float for goto if inline int long nullptr register restrict return short"
    " signed sizeof static static_assert struct switch thread_local true typedef typeof"
    " typeof_unqual union unsigned void volatile while"
    /* C++, to C++20 */
    " and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield"
    " compl concept const_cast consteval constinit decltype delete dynamic_cast explicit export"
    " friend mutable namespace new noexcept not not_eq operator or or_eq private protected public"
    " reinterpret_cast requires static_cast template this throw try typeid typename using virtual"
    " wchar_t xor xor_eq"
    /* macros of the compiler, the C library and POSIX */
    " linux unix i386 errno stdin stdout stderr complex imaginary noreturn math_errhandling h_errno"
    " h_addr s6_addr sa_handler sa_sigaction sched_priority st_atime st_ctime st_mtime d_fileno"
    " si_addr si_band si_fd si_int si_pid si_ptr si_status si_uid si_value basename"
    /* the types of other members, which a member's name would hide in C++ */
    " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t ridl_str ridl_wstr ";

const char *emit_declare(emitter *self, const char *format, ...)
{
    strbuf name = {0};
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(self->memory, &name, format, arguments);
    va_end(arguments);

    const char *owner = dict_get(self->owners, name.data);
    if (!owner) {
        dict_put(self->memory, &self->owners, name.data,
                 arena_printf(self->memory, "%s", self->unit->name));
    } else if (!self->refused) {
        self->refused = true;
        schema_refuse(self->store, self->unit->place,
                      arena_printf(self->memory, "'%s' and '%s' both give the C name '%s'",
                                   self->unit->name, owner, name.data),
                      "rename one of them");
    }
    return name.data;
}

const char *emit_flattened(emitter *self, const char *path)
{
    char *name = arena_copy(self->memory, path, strlen(path));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    return name;
}

const char *emit_contract_prefix(emitter *self, const ridl_contract *contract)
{
    size_t dropped = strlen(DROPPED_PREFIX);
    bool drop = strncmp(contract->id, DROPPED_PREFIX, dropped) == 0;
    return emit_flattened(self, contract->id + (drop ? dropped : 0));
}

const char *emit_struct_name(emitter *self, const ridl_type *type)
{
    const ridl_contract *contract = schema_message_of(type)->unit->contract;
    for (ridl_role role = 0; contract && role < RIDL_ROLE_COUNT; role++)
        if (contract->types[role] == type)
            return arena_printf(self->memory, "%s_%s", emit_contract_prefix(self, contract),
                                schema_role_keyword(contract->kind, role));
    return arena_printf(self->memory, "%.*s_%s", (int)strcspn(type->name, "/"), type->name,
                        strrchr(type->name, '/') + 1);
}

/* Any macro, and any name that we generate, has a word that begins with a capital. */
static bool has_capital_word(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at >= 'A' && *at <= 'Z' && (at == name || at[-1] == '_'))
            return true;
    return false;
}

const char *emit_member_name(emitter *self, const char *field)
{
    /* `class_` is renamed like `class`, so that the two stay apart. */
    size_t length = strlen(field);
    while (field[length - 1] == '_')
        length--;
    const char *word = arena_printf(self->memory, " %.*s ", (int)length, field);
    bool rename = strstr(reserved, word) || has_capital_word(field);
    return rename ? arena_printf(self->memory, "%s_", field) : field;
}
