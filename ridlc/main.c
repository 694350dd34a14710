#include "ridlc/diagnostics.h"
#include "ridlc/emit/emit.h"
#include "ridlc/output.h"
#include "ridlc/schema/definition.h"

#include <argp.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2
};

enum {
    OPTION_LENIENT = 256,
    OPTION_CHECK,
    OPTION_PYI,
    OPTION_EXCLUDE,
    OPTION_DEPFILE,
    OPTION_DEFINITION,
    OPTION_HASH
};

typedef struct command {
    arena memory;
    schema_store *store;
    int mode; /* the option that chose it, or 0 to write headers */
    bool lenient, as_idl;
    const char *output, *depfile;
    dict *folders, *exclusions, *operands;
} command;

static const struct argp_option options[] = {
    {"include", 'I', "DIR", 0, "Search DIR for types and contracts, before the catalog", 0},
    {"output", 'o', "DIR", 0, "Write the headers under DIR (default: the current folder)", 0},
    {"lenient", OPTION_LENIENT, NULL, 0,
     "Only warn of a missing version, a missing ';', an interface named unlike its file, and "
     "several interfaces in one file",
     0},
    {"check", OPTION_CHECK, NULL, 0, "Report faults, and write nothing", 0},
    {"pyi", OPTION_PYI, NULL, 0, "Write ridl_contracts.pyi, for Python, instead of headers", 0},
    {"exclude", OPTION_EXCLUDE, "PATTERN", 0, "Leave out a file, folder, contract or type", 0},
    {"depfile", OPTION_DEPFILE, "FILE", 0,
     "For build tools: write a Make rule to FILE, and remove the headers that an earlier such run "
     "wrote and this one does not",
     0},
    {"definition", OPTION_DEFINITION, "ENCODING", 0,
     "Print TYPE's complete definition, as ros2msg or ros2idl", 0},
    {"hash", OPTION_HASH, NULL, 0, "Print TYPE's RIHS01 hash", 0},
    {"version", 'V', NULL, 0, "Print the version", -1},
    {0},
};

static bool prints(const command *self)
{
    return self->mode == OPTION_DEFINITION || self->mode == OPTION_HASH;
}

static void set_mode(struct argp_state *state, int mode)
{
    command *self = state->input;
    if (self->mode && self->mode != mode)
        argp_error(state, "give only one of --check, --pyi, --definition and --hash");
    self->mode = mode;
}

static void check_usage(struct argp_state *state)
{
    const command *self = state->input;
    if (prints(self) && (!self->operands || dict_next(self->operands)))
        argp_error(state, "name one type");
    if (self->mode == OPTION_PYI && self->depfile)
        argp_error(state, "--depfile is for headers, not for --pyi");
    if (!self->operands)
        argp_error(state, "name a file, a folder, a contract or a type");
    if (!*self->output || (self->depfile && !*self->depfile))
        argp_error(state, "the name of the output is empty");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    command *self = state->input;
    switch (key) {
    case 'I':
        dict_mark(&self->memory, &self->folders, argument);
        return 0;
    case 'o':
        self->output = argument;
        return 0;
    case 'V':
        puts("ridlc " RIDL_VERSION);
        exit(EXIT_SUCCESS);
    case OPTION_LENIENT:
        self->lenient = true;
        return 0;
    case OPTION_EXCLUDE:
        dict_mark(&self->memory, &self->exclusions, argument);
        return 0;
    case OPTION_DEPFILE:
        self->depfile = argument;
        return 0;
    case OPTION_DEFINITION:
        self->as_idl = strcmp(argument, "ros2idl") == 0;
        if (!self->as_idl && strcmp(argument, "ros2msg") != 0)
            argp_error(state, "the encodings of definitions are ros2msg and ros2idl");
        set_mode(state, key);
        return 0;
    case OPTION_CHECK:
    case OPTION_PYI:
    case OPTION_HASH:
        set_mode(state, key);
        return 0;
    case ARGP_KEY_ARG:
        dict_mark(&self->memory, &self->operands, argument);
        return 0;
    case ARGP_KEY_END:
        check_usage(state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "FILE|DIR|ID|TYPE...\n--definition ros2msg|ros2idl TYPE\n--hash TYPE",
    .doc = "Compile contracts (.ridl) and ROS 2 types (.msg, .srv, .action, .idl) to C headers.\v"
           "An ID (robonix/prm/camera/depth) or a TYPE (sensor_msgs/msg/Image) is looked for in "
           "the -I folders, then in those of RIDL_PATH, which is colon-separated, and then in the "
           "catalog.\n\nExit status: 0 success, 1 failure, 2 usage.",
};

/* Whether an operand is an id or a type's name rather than a path. */
static bool is_name(const command *self, const char *operand)
{
    return *operand != '/' && (prints(self) || strchr(operand, '/')) && !strchr(operand, '.') &&
           access(operand, F_OK) != 0;
}

/* Gives the unit of the last operand. */
static const schema_unit *load(command *self)
{
    for (const dict *folder = self->folders; folder; folder = dict_next(folder))
        schema_add_path(self->store, folder->key);
    schema_add_path_list(self->store, getenv("RIDL_PATH"));
    schema_add_catalog_beside(self->store, "/proc/self/exe");
    for (const dict *pattern = self->exclusions; pattern; pattern = dict_next(pattern))
        schema_exclude(self->store, pattern->key);

    /* Files come first, since they win over whatever a search would find. */
    for (const dict *operand = self->operands; operand; operand = dict_next(operand))
        if (!is_name(self, operand->key))
            schema_add_file(self->store, operand->key);
    schema_build_all(self->store);
    const schema_unit *last = schema_units(self->store);
    while (last && last->next)
        last = last->next;
    for (const dict *operand = self->operands; operand; operand = dict_next(operand))
        if (is_name(self, operand->key))
            last = schema_find_unit(self->store, operand->key);
    return last;
}

static void print_about(command *self, const schema_unit *unit)
{
    const char *operand = self->operands->key;
    if (!unit || unit->contract ||
        access(arena_printf(&self->memory, "%s/.", operand), F_OK) == 0) {
        schema_refuse(self->store, (schema_place){0},
                      arena_printf(&self->memory, "'%s' is not a type", operand),
                      "name one such as sensor_msgs/msg/Image, or its file");
        return;
    }
    const ridl_type *parts[SCHEMA_MAX_PARTS];
    size_t count = 0;
    for (; count < SCHEMA_MAX_PARTS && unit->messages[count]; count++)
        parts[count] = &unit->messages[count]->type;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(parts[i]->name, operand) == 0) {
            parts[0] = parts[i];
            count = 1;
        }
    }

    if (self->mode == OPTION_HASH) {
        const char *hash = count == 1 ? parts[0]->hash : schema_unit_hash(self->store, unit);
        if (hash)
            puts(hash);
    } else if (self->as_idl) {
        const char *definition = schema_unit_idl(self->store, unit);
        fputs(definition ? definition : "", stdout);
    } else {
        char *definition = schema_definition_of_parts(parts, count);
        if (!definition)
            arena_give_up(&self->memory);
        fputs(definition, stdout);
        free(definition);
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        schema_refuse(self->store, (schema_place){0},
                      arena_printf(&self->memory, "cannot print: %s", strerror(errno)), NULL);
}

static bool failed(const command *self)
{
    return schema_count(self->store, SCHEMA_ERROR) > 0;
}

static int run(command *self)
{
    self->store = schema_create(self->lenient);
    if (!self->store)
        arena_give_up(&self->memory);
    const schema_unit *last = load(self);
    if (prints(self)) {
        if (!failed(self))
            print_about(self, last);
    } else {
        const dict *headers =
            self->mode == OPTION_PYI
                ? emit_stubs(&self->memory, self->store)
                : emit_headers(&self->memory, self->store, self->depfile ? MANIFEST_NAME : NULL);
        if (!failed(self) && self->mode != OPTION_CHECK)
            write_output(&self->memory, self->store, self->output, headers, self->depfile);
    }
    print_diagnostics(&self->memory, self->store);
    return failed(self) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static command self = {.output = "."};
    if (setjmp(self.memory.escape)) {
        fputs("ridlc: error: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    setlocale(LC_CTYPE, "C.UTF-8"); /* for the widths of the characters before a caret */
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&grammar, argc, argv, 0, NULL, &self);
    int status = run(&self);
    schema_destroy(self.store);
    arena_free(&self.memory);
    return status;
}
