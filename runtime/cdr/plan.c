#include "runtime/cdr/plan.h"

#include "ridlc/schema/schema.h"
#include "transport/os/error.h"

#include <search.h>
#include <stdlib.h>

enum {
    /* Opening up every nested message could double the steps with each level. */
    MOST_STEPS_OPENED = 16
};

struct planner {
    ridl_codec *codec;
    void *plans; /* of messages, by type */
};

static int by_type(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct plan *)a)->type;
    uintptr_t second = (uintptr_t)((const struct plan *)b)->type;
    return (first > second) - (first < second);
}

static void keep(void *plan)
{
    (void)plan;
}

static struct plan *plan_begin(struct planner *planner, uint32_t size, size_t most_steps)
{
    struct plan *plan = malloc(sizeof *plan + most_steps * sizeof(struct step));
    if (!plan)
        return NULL;
    *plan = (struct plan){.end = plan->steps, .size = size, .older = planner->codec->newest};
    return planner->codec->newest = plan;
}

static uint32_t least_size_of(const struct step *step)
{
    if (step->kind == STEP_ARRAY)
        return step->count * step->item->least_size;
    return step->kind <= STEP_FILLER ? step->count : CDR_LENGTH_SIZE;
}

static void add_step(struct plan *plan, struct step step)
{
    size_t count = (size_t)(plan->end - plan->steps);
    struct step *last = count ? &plan->steps[count - 1] : NULL;
    plan->least_size += least_size_of(&step);
    if (last && step.kind <= STEP_BOOLS && last->kind == step.kind && last->width == step.width &&
        last->offset + last->count == step.offset) {
        last->count += step.count;
    } else {
        plan->steps[count] = step;
        plan->end++;
    }
    plan->is_flat = plan->steps->kind <= STEP_BOOLS && plan->steps->count == plan->size;
}

static const struct plan *plan_message(struct planner *planner, const ridl_type *type);

static const struct plan *plan_item(struct planner *planner, const ridl_field *field)
{
    if (field->type)
        return plan_message(planner, field->type);
    struct plan *plan = plan_begin(planner, field->item_size, 1);
    step_kind kind = field->item == RIDL_ITEM_STRING    ? STEP_STRING
                     : field->item == RIDL_ITEM_WSTRING ? STEP_WSTRING
                     : field->item == RIDL_ITEM_BOOL    ? STEP_BOOLS
                                                        : STEP_NUMBERS;
    if (plan)
        add_step(plan, (struct step){kind, 0, field->item_size, field->item_size, NULL, field});
    return plan;
}

static void add_field(struct plan *plan, const ridl_field *field, const struct plan *item)
{
    uint32_t count = items_in_place(field);
    if (field->shape == RIDL_SHAPE_SEQUENCE) {
        add_step(plan, (struct step){STEP_SEQUENCE, field->offset, .item = item, .field = field});
    } else if (item->is_flat) {
        add_step(plan, (struct step){item->steps->kind, field->offset, item->steps->width,
                                     count * item->size, .field = field});
    } else if (count > 1 || item->end - item->steps > MOST_STEPS_OPENED) {
        add_step(plan, (struct step){STEP_ARRAY, field->offset, 0, count, item, field});
    } else {
        for (const struct step *inner = item->steps; inner < item->end; inner++) {
            struct step step = *inner;
            step.offset += field->offset;
            add_step(plan, step);
        }
    }
}

static const struct plan *plan_message(struct planner *planner, const ridl_type *type)
{
    static const ridl_field filler = {.name = SCHEMA_FILLER};
    struct plan *const *known = tfind(&(struct plan){.type = type}, &planner->plans, by_type);
    if (known)
        return *known;
    size_t most_steps = 1;
    for (uint32_t i = 0; i < type->field_count; i++)
        most_steps += type->fields[i].type ? MOST_STEPS_OPENED : 1;
    struct plan *plan = plan_begin(planner, type->size, most_steps);
    if (!plan)
        return NULL;
    plan->type = type;
    if (type->field_count == 0)
        add_step(plan, (struct step){STEP_FILLER, 0, 1, 1, NULL, &filler});
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct plan *item = plan_item(planner, &type->fields[i]);
        if (!item)
            return NULL;
        add_field(plan, &type->fields[i], item);
    }
    return tsearch(plan, &planner->plans, by_type) ? plan : NULL;
}

ridl_status ridl_codec_open(const ridl_type *type, ridl_codec **codec)
{
    if (codec)
        *codec = NULL;
    if (!type || !codec)
        return fail(RIDL_INVALID, "the type or the place for the codec is NULL");
    struct planner planner = {.codec = calloc(1, sizeof(ridl_codec))};
    const struct plan *plan = planner.codec ? plan_message(&planner, type) : NULL;
    tdestroy(planner.plans, keep);
    if (!plan) {
        ridl_codec_close(planner.codec);
        return fail(RIDL_SYSTEM, "there is no memory for a codec of %s", type->name);
    }
    *codec = planner.codec;
    (*codec)->plan = plan;
    (*codec)->mould = (struct message_mould){
        .type = type, .overhead = type->size, .alignment = MESSAGE_BULK_ALIGNMENT};
    return RIDL_OK;
}

void ridl_codec_close(ridl_codec *codec)
{
    for (struct plan *plan = codec ? codec->newest : NULL, *older; plan; plan = older) {
        older = plan->older;
        free(plan);
    }
    free(codec);
}
