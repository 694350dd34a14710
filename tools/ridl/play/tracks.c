#include "tools/ridl/play/tracks.h"

#include "tools/ridl/address.h"
#include "tools/ridl/bag/bag.h"
#include "tools/ridl/subcommand.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define FOREIGN_NODE "ridl.bag"
#define FOREIGN_NAMESPACE "ros"

static bool is_foreign(const bag_channel *channel)
{
    return !*channel->contract_id;
}

static bool is_named(const struct track *track, const char *name)
{
    return names_bag_channel(name, track->channel) ||
           (track->contract.id && address_matches(name, track->node, track->contract.id));
}

static bool is_of_node(const struct track *track, const char *name)
{
    return strcmp(name, track->node) == 0;
}

typedef bool matcher(const struct track *track, const char *name);

static bool is_among(const struct track *track, struct words names, matcher *matches)
{
    for (size_t i = 0; i < names.count; i++)
        if (matches(track, names.word[i]))
            return true;
    return false;
}

static bool fail_absent(const struct tracks *tracks, const char *what, const char *name)
{
    const char *likeliest = NULL;
    for (const struct track *track = tracks->track; track < tracks->track + tracks->count;
         track++) {
        const char *candidates[] = {track->channel->topic, track->channel->contract_id,
                                    track->node};
        for (size_t i = 0; i < COUNT_OF(candidates); i++)
            likeliest = ridl_likelier_name(name, likeliest, candidates[i]);
    }
    if (likeliest)
        say("the bag has no %s '%s'; did you mean '%s'?", what, name, likeliest);
    else
        say("the bag has no %s '%s'; `ridl bag info` lists them", what, name);
    return false;
}

static bool all_exist(const struct tracks *tracks, struct words names, matcher *matches,
                      const char *what)
{
    for (size_t i = 0; i < names.count; i++) {
        bool exists = false;
        for (size_t j = 0; j < tracks->count; j++)
            exists |= matches(&tracks->track[j], names.word[i]);
        if (!exists)
            return fail_absent(tracks, what, names.word[i]);
    }
    return true;
}

bool tracks_share_channel(const struct track *one, const struct track *other)
{
    return one->contract.id && other->contract.id && strcmp(one->node, other->node) == 0 &&
           strcmp(one->contract.id, other->contract.id) == 0;
}

static const struct track *rival_of(const struct tracks *tracks, const struct track *track)
{
    for (const struct track *other = tracks->track; other < tracks->track + tracks->count; other++)
        if (other != track && tracks_share_channel(track, other))
            return other;
    return NULL;
}

static void adopt_contract(struct track *track, const ridl_contract *contract, bool checks_frames)
{
    track->contract = *contract;
    track->contract.annotation_count = 0;
    free(track->annotations);
    track->contract.annotations = track->annotations =
        need_memory(calloc(contract->annotation_count + 1, sizeof *track->annotations));
    for (uint32_t i = 0; i < contract->annotation_count; i++) {
        const char *key = contract->annotations[i].key;
        if (strcmp(key, "requires_interface") != 0 && (checks_frames || strcmp(key, "frame") != 0))
            track->annotations[track->contract.annotation_count++] = contract->annotations[i];
    }
}

static bool place(struct tracks *tracks, struct track *track, bag_reader *bag, ridl_node *node,
                  const char *address, bool checks_frames)
{
    const char *topic = track->channel->topic;
    if (track->own_contract || track->channel->kind != RIDL_OUTPUT_STREAM)
        return !complain("cannot map %s: it is mapped already, or is no output stream", topic);
    const ridl_type *type;
    if (bag_type(bag, (size_t)(track - tracks->track), &type) != RIDL_OK)
        return !complain_of_bag();
    struct channel channel = {0};
    if (!find_channel(node, address, KIND_BIT(RIDL_OUTPUT_STREAM), &channel))
        return false;
    track->own_contract = channel.contract;
    const char *wanted = channel.contract->types[RIDL_ROLE_OUTPUT]->name;
    if (strcmp(wanted, type->name) != 0)
        return !complain("cannot map %s, a %s, to %s, which carries a %s", topic, type->name,
                         channel.contract->id, wanted);
    if (strchr(address, ':'))
        memcpy(track->node, channel.node, sizeof track->node);
    adopt_contract(track, channel.contract, checks_frames);
    track->contract.types[RIDL_ROLE_OUTPUT] = type;
    const struct track *rival = rival_of(tracks, track);
    return !rival || !complain("%s and %s are both %s:%s; map one to NODE:CONTRACT", topic,
                               rival->channel->topic, track->node, track->contract.id);
}

static bool apply_map(struct tracks *tracks, bag_reader *bag, ridl_node *node, char *map,
                      bool checks_frames)
{
    char *address = strrchr(map, '=');
    *address++ = '\0';
    for (size_t i = 0; i < tracks->count; i++)
        if (names_bag_channel(map, tracks->track[i].channel))
            return place(tracks, &tracks->track[i], bag, node, address, checks_frames);
    return fail_absent(tracks, "topic", map);
}

/* /Camera/depth-1/2d gives ros/camera/depth_1/n2d. Room is left for a number behind it. */
static size_t id_from_topic(const char *topic, char id[RIDL_CONTRACT_ID_SIZE])
{
    size_t length = (size_t)sprintf(id, FOREIGN_NAMESPACE);
    char separator = '/';
    for (const char *at = topic; *at && length < RIDL_CONTRACT_ID_SIZE - 16; at++) {
        if (!isalnum((unsigned char)*at)) {
            separator = *at == '/' || separator == '/' ? '/' : '_';
            continue;
        }
        if (separator)
            id[length++] = separator;
        if (separator == '/' && isdigit((unsigned char)*at))
            id[length++] = 'n';
        id[length++] = (char)tolower((unsigned char)*at);
        separator = '\0';
    }
    id[length] = '\0';
    return strchr(id, '/') ? length : (size_t)sprintf(id, FOREIGN_NAMESPACE "/topic");
}

/* Gives the reason if it cannot. */
static const char *find_contract(struct tracks *tracks, struct track *track, bag_reader *bag)
{
    size_t index = (size_t)(track - tracks->track);
    if (!is_foreign(track->channel)) {
        const ridl_contract *recorded;
        if (bag_contract(bag, index, &recorded) != RIDL_OK)
            return bag_last_error();
        adopt_contract(track, recorded, false);
        return NULL;
    }
    const ridl_type *types[RIDL_ROLE_COUNT] = {0};
    if (bag_type(bag, index, &types[RIDL_ROLE_OUTPUT]) != RIDL_OK)
        return bag_last_error();
    char id[RIDL_CONTRACT_ID_SIZE];
    size_t length = id_from_topic(track->channel->topic, id);
    track->contract.id = id;
    for (int number = 2; rival_of(tracks, track); number++)
        snprintf(id + length, sizeof id - length, "_%d", number);
    track->contract.id = NULL;
    if (ridl_contract_make(id, RIDL_OUTPUT_STREAM, types, &track->own_contract) != RIDL_OK)
        return ridl_last_error();
    adopt_contract(track, track->own_contract, false);
    return NULL;
}

static bool is_wanted(const struct track *track, const struct play_options *options)
{
    const bag_channel *channel = track->channel;
    bool is_output = channel->kind == RIDL_OUTPUT_STREAM;
    bool is_sent_by_consumers =
        channel->role == RIDL_ROLE_INPUT || channel->role == RIDL_ROLE_COUNT;
    if ((!is_output && !is_sent_by_consumers) || is_among(track, options->excluded, is_of_node))
        return false;
    return is_among(track, options->only, is_named) ||
           is_among(track, options->included, is_named) || (is_output && !options->only.count);
}

bool tracks_choose(struct tracks *tracks, bag_reader *bag, ridl_node *node,
                   const struct play_options *options)
{
    const bag_summary *summary = bag_summary_of(bag);
    *tracks =
        (struct tracks){need_memory(calloc(summary->channel_count + 1, sizeof *tracks->track)),
                        summary->channel_count, .is_whole = true};
    for (size_t i = 0; i < tracks->count; i++) {
        const bag_channel *channel = tracks->track[i].channel = &summary->channels[i];
        snprintf(tracks->track[i].node, RIDL_NODE_NAME_SIZE, "%s",
                 is_foreign(channel) ? FOREIGN_NODE : channel->node);
    }
    for (size_t i = 0; i < options->maps.count; i++)
        if (!apply_map(tracks, bag, node, options->maps.word[i], !options->any_frame))
            return false;

    bool plays_any = false;
    for (struct track *track = tracks->track; track < tracks->track + tracks->count; track++) {
        const char *fault = track->contract.id ? NULL : find_contract(tracks, track, bag);
        bool is_missed = fault && is_wanted(track, options) && track->channel->message_count;
        if (is_missed)
            say("cannot play %s: %s", track->channel->topic, fault);
        tracks->is_whole &= !is_missed;
        plays_any |= track->is_played = !fault && is_wanted(track, options);
    }
    return all_exist(tracks, options->only, is_named, "channel") &&
           all_exist(tracks, options->included, is_named, "channel") &&
           all_exist(tracks, options->excluded, is_of_node, "node") &&
           (plays_any ||
            !complain(
                "there is nothing to play; input streams and calls are played only if named"));
}

void tracks_close(struct tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++) {
        free(tracks->track[i].annotations);
        ridl_contract_free(tracks->track[i].own_contract);
    }
    free(tracks->track);
}
