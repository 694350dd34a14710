/* inspect.c gathers a survey's facts, and survey.c puts them together. */
#ifndef RIDL_RUNTIME_DISCOVERY_SURVEY_H
#define RIDL_RUNTIME_DISCOVERY_SURVEY_H

#include "runtime/protocol/domain.h"
#include "runtime/protocol/facts.h"

/* The reports' strings lie in the facts. */
struct survey {
    ridl_survey public;
    struct domain domain;
    char broker_io[TRANSPORT_NAME_SIZE];
    struct fact *facts;
    size_t fact_count;
    ridl_node_report *nodes;
    ridl_endpoint_report *endpoints;
};

/* Fills in `public` from the facts, which it reorders. */
ridl_status survey_assemble(struct survey *survey);

#endif
