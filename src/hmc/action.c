#include "hmc/action.h"

#include <string.h>

#include "hmc/gauge_term.h"
#include "hmc/pseudofermion.h"

TermNames action_term_names(const ActionSettings *settings) {
    TermNames names = {{"gauge"}, .count = 1};
    for (int i = 0; i < settings->quark_count; i++)
        snprintf(names.of[names.count++], MAX_TERM_NAME, "%s.0", settings->quarks[i].name);
    return names;
}

Action action_create(Gauge *gauge, const ActionSettings *settings) {
    Action action = {gauge, hopping_create(gauge, settings->boundary)};
    action.terms[action.term_count++] = gauge_term_create(gauge, &settings->gauge);
    for (int i = 0; i < settings->quark_count; i++)
        action.terms[action.term_count++] =
            pseudofermion_create(dirac_of(action.hopping, &settings->quarks[i]), &settings->solver);
    const TermNames names = action_term_names(settings);
    for (int i = 0; i < action.term_count; i++)
        memcpy(action.terms[i]->name, names.of[i], MAX_TERM_NAME);
    return action;
}

void action_destroy(Action *action) {
    for (int i = 0; i < action->term_count; i++)
        action->terms[i]->methods->destroy(action->terms[i]);
    hopping_destroy(action->hopping);
}
