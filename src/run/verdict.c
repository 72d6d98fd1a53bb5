// What is wrong with a run, in words.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "run/health.h"

// A healthy run should hardly ever be blamed, however often it is looked at.
static const double MOST_DEVIATIONS = 4;

static const double LEAST_ACCEPTANCE = 0.5, MOST_SPIKES = 0.01, MOST_MISPREDICTION = 0.1;

// In trajectories past thermalising, and in autocorrelation times.
enum { LEAST_FOR_STUCK = 4, LEAST_FOR_ACCEPTANCE = 10, LEAST_FOR_WEIGHT = 100, LEAST_TAUS = 20 };

static void judge_state(FILE *stream, const Health *health) {
    if (strcmp(health->state.word, "failed") == 0)
        fprintf(stream, "The last job failed%s%s.\n", health->last_error ? ": " : "",
                health->last_error ? health->last_error : "");
    if (strcmp(health->state.word, "running") == 0 && health->state.is_locked == 0)
        fputs("No job holds the run's lock, so the last one was killed, unless locks do not reach "
              "this host; the same command continues the run.\n",
              stream);
    if (health->newest_state < health->last_saved)
        fprintf(stream,
                "The state of trajectory %.0f is no longer in the directory; put it back before "
                "the next job.\n",
                (double)health->last_saved);
    if (health->done == 0 && strcmp(health->state.word, "done") == 0)
        fputs("The history is missing.\n", stream);
    if (health->holes)
        fprintf(stream, "The history has holes: it lacks the trajectories %s.\n", health->holes);
}

static void judge_acceptance(FILE *stream, const Health *health) {
    const double percent = 100 * health->recent_acceptance;
    if (health->recent_acceptance == 0 && health->thermalised >= LEAST_FOR_STUCK)
        fputs("No recent trajectory was accepted, so the chain is stuck and its means say nothing; "
              "take more steps, or thermalise for longer.\n",
              stream);
    else if (health->recent_acceptance < LEAST_ACCEPTANCE &&
             health->thermalised >= LEAST_FOR_ACCEPTANCE)
        fprintf(stream,
                "The acceptance is low, at %.0f%% of recent trajectories; take more steps.\n",
                percent);
    else if (health->thermalised >= LEAST_FOR_WEIGHT &&
             fabs(health->weight.mean - 1) > MOST_DEVIATIONS * health->weight.error)
        fputs("The mean of exp(-dH) is not 1 within its error, so the run is not in equilibrium or "
              "not "
              "reversible; check its tolerances.\n",
              stream);
    if (health->spikes > MOST_SPIKES * health->thermalised && percent > 0)
        fprintf(stream,
                "%.0f trajectories have a spike in dH, so the integrator is close to instability; "
                "take more steps, or add a Hasenbusch shift.\n",
                health->spikes);
    if (health->negative_signs > 0)
        fprintf(stream,
                "The determinant of the even sites was negative %.0f times, and the run ignores "
                "its sign.\n",
                health->negative_signs);
}

static void judge_prediction(FILE *stream, const Health *health) {
    const Estimate found = health->expected_acceptance;
    const double distance = fabs(found.mean - health->predicted_acceptance);
    if (health->predicted_rows >= LEAST_FOR_ACCEPTANCE && distance > MOST_MISPREDICTION &&
        !(distance < MOST_DEVIATIONS * found.error))
        fprintf(stream,
                "The acceptance has drifted to %.0f%% from the predicted %.0f%%. The chain is "
                "still exact. Set hmc.steps, or tune again by raising hmc.thermalise, which marks "
                "all trajectories until then as thermalising.\n",
                100 * found.mean, 100 * health->predicted_acceptance);
}

// A drift makes the autocorrelation time long too, so in a short run the two cannot be told apart.
static void judge_plaquette(FILE *stream, const Health *health) {
    const double taus = health->thermalised / health->plaquette.tau;
    if (health->was_unsettled)
        fputs("The plaquette had not settled when thermalising ended; raise hmc.thermalise, or "
              "leave out more of the run's start in the analysis.\n",
              stream);
    if (health->drift > MOST_DEVIATIONS)
        fprintf(stream,
                "The plaquette drifts, so the run is not thermalised%s, and its mean and error "
                "cannot be trusted; leave out more of its start in the analysis.\n",
                taus < LEAST_TAUS ? " or is still too short" : "");
    else if (!isnan(health->drift) && taus < LEAST_TAUS)
        fprintf(stream,
                "The run is only %.0f autocorrelation times long, so the plaquette may still "
                "drift, and its error may be too small.\n",
                taus);
}

char *health_faults(const Health *health) {
    TextBuilder text;
    text_begin(&text);
    judge_state(text.stream, health);
    if (health->has_accept_step)
        judge_acceptance(text.stream, health);
    judge_prediction(text.stream, health);
    judge_plaquette(text.stream, health);
    char *faults = text_end(&text);
    if (text.length) {
        faults[text.length - 1] = '\0';
        return faults;
    }
    free(faults);
    return NULL;
}
