#include "tools/ridl/complete.h"

#include "tools/ridl/subcommand.h"

#include <stdlib.h>
#include <unistd.h>

struct completion {
    const char *word;
    size_t kept; /* of the word's start, which bash leaves as it is */
    size_t offered;
};

static void offer(struct completion *completion, const char *start, const char *rest)
{
    char whole[RIDL_NODE_NAME_SIZE + RIDL_CONTRACT_ID_SIZE];
    snprintf(whole, sizeof whole, "%s%s", start, rest);
    if (strncmp(whole, completion->word, strlen(completion->word)) == 0) {
        print_safely(stdout, "%s\n", whole + completion->kept);
        completion->offered++;
    }
}

/* The longest end of the id that fits. */
static void offer_id(struct completion *completion, const char *start, const char *id)
{
    size_t before = completion->offered;
    offer(completion, start, id);
    while (completion->offered == before && (id = strchr(id, '/')))
        offer(completion, start, ++id);
}

static void offer_channels(struct completion *completion, unsigned kinds)
{
    char name[32];
    ridl_node *node = NULL;
    ridl_provider *live = NULL;
    size_t count = 0;
    snprintf(name, sizeof name, "ridl.complete.%d", getpid());
    setenv("RIDL_AUTOSTART", "0", 1);
    if (ridl_node_open(name, NULL, &node) == RIDL_OK)
        ridl_list_providers(node, NULL, &live, &count);
    for (size_t i = 0; i < count; i++) {
        char start[RIDL_NODE_NAME_SIZE + 1];
        snprintf(start, sizeof start, "%s:", live[i].node);
        if (!(kinds & KIND_BIT(live[i].kind)))
            continue;
        offer_id(completion, "", live[i].contract);
        if (*completion->word)
            offer_id(completion, start, live[i].contract);
    }
    free(live);
    ridl_node_close(node);
    if (completion->offered > 0)
        return;
    char *ids = need_memory(ridl_list_contracts()), *rest;
    for (char *id = strtok_r(ids, "\n", &rest); id; id = strtok_r(NULL, "\n", &rest))
        offer_id(completion, "", id);
    free(ids);
}

static void offer_option(const struct argp_option *option, void *completion)
{
    if (option->name && !(option->flags & OPTION_HIDDEN))
        offer(completion, "--", option->name);
}

struct value_search {
    const char *word;
    bool takes_value;
};

static void match_option(const struct argp_option *option, void *user)
{
    struct value_search *search = user;
    const char *word = search->word;
    if (word[1] == '-' ? option->name && strcmp(word + 2, option->name) == 0
                       : word[1] && word[1] == option->key && !word[2])
        search->takes_value |= option->arg != NULL;
}

static void offer_arguments(struct completion *completion, const struct subcommand *command,
                            char *rest)
{
    struct value_search last = {0};
    size_t operands = 0;
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        operands += *word != '-' && !last.takes_value;
        last = (struct value_search){word, false};
        if (*word == '-')
            each_option(command->grammar, match_option, &last);
    }
    const char *usage = command->grammar->args_doc;
    if (*completion->word == '-')
        each_option(command->grammar, offer_option, completion);
    else if (command->kinds && !last.takes_value &&
             (operands == 0 || (usage && strstr(usage, "..."))))
        offer_channels(completion, command->kinds);
}

int complete(char *line, const char *fragment)
{
    char *word = strrchr(line, ' '), *rest, typed[64] = "";
    if (!word || strlen(fragment) > strlen(word + 1))
        return EXIT_SUCCESS;
    *word++ = 0;
    struct completion completion = {word, strlen(word) - strlen(fragment), 0};
    strtok_r(line, " ", &rest);
    for (const char *part; (part = strtok_r(NULL, " ", &rest));) {
        size_t length = strlen(typed);
        snprintf(typed + length, sizeof typed - length, "%s", part);
        for (const struct subcommand *const *each = subcommands; *each; each++) {
            if (strcmp((*each)->name, typed) == 0) {
                offer_arguments(&completion, *each, rest);
                return EXIT_SUCCESS;
            }
        }
        strncat(typed, " ", sizeof typed - strlen(typed) - 1);
    }
    for (const struct subcommand *const *each = subcommands; *each; each++) {
        if (strncmp((*each)->name, typed, strlen(typed)) != 0)
            continue;
        char next[32];
        const char *name = (*each)->name + strlen(typed);
        snprintf(next, sizeof next, "%.*s", (int)strcspn(name, " "), name);
        offer(&completion, "", next);
    }
    return EXIT_SUCCESS;
}
