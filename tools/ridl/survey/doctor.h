/* `ridl doctor`: doctor.c is the command, doctor_host.c checks the machine, and doctor_links.c the
 * running system. */
#ifndef RIDL_TOOLS_RIDL_SURVEY_DOCTOR_H
#define RIDL_TOOLS_RIDL_SURVEY_DOCTOR_H

#include "tools/ridl/survey/survey.h"

enum grade {
    FINE,
    WARNING, /* it works, but not at its best */
    PROBLEM
};

struct finding {
    enum grade grade;
    const char *subject;
    const char *fix; /* NULL if there is nothing to do */
};

__attribute__((format(printf, 2, 3))) void report(struct finding finding, const char *format, ...);

/* Before any node is open, since it forks. */
void check_namespaces(void);
void check_transport(ridl_node *node);
/* `survey` may be NULL. */
void check_host(const ridl_survey *survey);

/* These two look into the other domains too, so no node may be open. */
void check_links(const ridl_survey *survey);
void explain_pair(const ridl_survey *survey, const char *first, const char *second);

#endif
