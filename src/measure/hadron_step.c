#include "measure/hadron_step.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "measure/contraction.h"

// The last quark that this one has a meson with.
static int last_partner(const Channels *channels, int quark) {
    int last = quark;
    for (const Pair *pair = channels->pairs; pair < channels->pairs + channels->pair_count; pair++)
        if (MIN(pair->quark, pair->antiquark) == quark)
            last = MAX(last, MAX(pair->quark, pair->antiquark));
    return last;
}

// A whole time slice counts as the mean of its sites.
static double normalisation(const Hadrons *hadrons, const Step *step) {
    const Lattice *lattice = hadrons->correlators.lattice;
    return source_fills_slice(step->source.type) ? lattice->size[3] / (double)lattice->volume : 1;
}

// For a hadron of one quark and so many of another, which are antiquarks if that is negative.
static Projection projection_of(const Hadrons *hadrons, const Step *step, Pair pair, int others) {
    const HadronPlan *plan = &hadrons->plan;
    Projection projection = {step->source.position,
                             {0},
                             plan->channels.momenta,
                             plan->channels.momentum_count,
                             normalisation(hadrons, step)};
    for (int mu = 0; mu < 4; mu++)
        projection.boundary[mu] = boundary_of(&plan->settings->quarks, pair.quark)[mu] +
                                  others * boundary_of(&plan->settings->quarks, pair.antiquark)[mu];
    return projection;
}

// With a doublet as the antiquark, gamma5 S^+ gamma5 is minus the backward propagator between
// different flavours.
static void contract_pair(const Hadrons *hadrons, const Step *step, const Spinor *held, Pair pair,
                          double complex *out) {
    const Channels *channels = &hadrons->plan.channels;
    const HadronSettings *settings = hadrons->plan.settings;
    const QuarkSettings *quarks = settings->quarks.items;
    Projection projection = projection_of(hadrons, step, pair, -1);
    if (!pair.has_flavours) {
        contract_mesons(&held[pair.quark], &held[pair.antiquark], quark_spins(&quarks[pair.quark]),
                        channels->mesons, channels->meson_count, &projection, out);
        return;
    }
    if (quark_is_doublet(&quarks[pair.antiquark]) && pair.flavours.sink != pair.flavours.source)
        projection.factor *= -1;
    const double mass = settings->correlators.untwisted_mass;
    Spinor quark = physical_propagator(&held[pair.quark], &quarks[pair.quark], mass, pair.flavours);
    Spinor antiquark =
        physical_propagator(&held[pair.antiquark], &quarks[pair.antiquark], mass, pair.flavours);
    contract_mesons(&quark, &antiquark, 4, channels->mesons, channels->meson_count, &projection,
                    out);
    spinor_destroy(&quark);
    spinor_destroy(&antiquark);
}

// The mean of the proton and the neutron, and of uuu and ddd, in the physical basis.
static void contract_twisted_baryons(const Hadrons *hadrons, const Step *step, const Spinor *own,
                                     Projection projection, double complex *out) {
    const HadronSettings *settings = hadrons->plan.settings;
    const double mass = settings->correlators.untwisted_mass;
    QuarkSettings quark = settings->quarks.items[step->quark];
    Spinor up = physical_propagator(own, &quark, mass, (FlavourBlock){0});
    quark.mu = -quark.mu;
    Spinor down = physical_propagator(&step->partner, &quark, mass, (FlavourBlock){0});
    const size_t count = (size_t)BARYONS * projection.momentum_count * hadrons->correlators.times;
    double complex *exchanged = allocate(count, sizeof *exchanged);
    projection.factor /= 2;
    contract_baryons(&up, &down, &projection, out);
    contract_baryons(&down, &up, &projection, exchanged);
    for (size_t i = 0; i < count; i++)
        out[i] += exchanged[i];
    free(exchanged);
    spinor_destroy(&up);
    spinor_destroy(&down);
}

// All that the step's quark completes, for the sink with this index.
static void contract(Hadrons *hadrons, const Step *step, int sink) {
    const Channels *channels = &hadrons->plan.channels;
    const Spinor *held = hadrons->held[sink], *own = &held[step->quark];
    for (int i = 0; i < channels->pair_count; i++)
        if (MAX(channels->pairs[i].quark, channels->pairs[i].antiquark) == step->quark)
            contract_pair(hadrons, step, held, channels->pairs[i],
                          correlators_at(&hadrons->correlators, step->index, sink, i, 0));
    if (!channels_have_baryons(channels) ||
        !has_baryons(hadrons->plan.settings, step->quark, step->source.type))
        return;
    const Projection projection = projection_of(hadrons, step, channels->pairs[step->quark], 2);
    double complex *out = correlators_at(&hadrons->correlators, step->index, sink, step->quark,
                                         channels->meson_count);
    if (step->partner.parity[EVEN].buffer)
        contract_twisted_baryons(hadrons, step, own, projection, out);
    else
        contract_baryons(own, own, &projection, out);
}

// The propagator is held as the first sink. The second is that smeared, in place if it can be.
static void contract_sinks(Hadrons *hadrons, Step *step) {
    const double *boundary = boundary_of(&hadrons->plan.settings->quarks, step->quark);
    const Channels *channels = &hadrons->plan.channels;
    for (int sink = 0; sink < channels->sink_count; sink++) {
        Spinor *own = &hadrons->held[sink][step->quark], *first = &hadrons->held[0][step->quark];
        if (sink > 0 && last_partner(channels, step->quark) > step->quark) {
            *own = spinor_create_copy(first);
        } else if (sink > 0) {
            *own = *first;
            *first = (Spinor){0};
        }
        if (channels->sinks[sink] == SINK_GAUSSIAN)
            smearer_apply(&hadrons->smearer, boundary, own);
        if (channels->sinks[sink] == SINK_GAUSSIAN && step->partner.parity[EVEN].buffer)
            smearer_apply(&hadrons->smearer, boundary, &step->partner);
        contract(hadrons, step, sink);
    }
}

static bool release_unneeded(Hadrons *hadrons, int present) {
    bool holds = false;
    for (int quark = 0; quark <= present; quark++) {
        const bool is_needed = last_partner(&hadrons->plan.channels, quark) > present;
        for (int sink = 0; !is_needed && sink < SINK_KINDS; sink++)
            spinor_destroy(&hadrons->held[sink][quark]);
        holds |= is_needed;
    }
    return holds;
}

bool step_contract(Hadrons *hadrons, Step *step) {
    if (channels_are_pions(&hadrons->plan.channels)) {
        double complex *pion =
            correlators_at(&hadrons->correlators, step->index, 0, step->quark, 0);
        for (int t = 0; t < hadrons->correlators.times; t++)
            pion[t] = normalisation(hadrons, step) * step->pion[t];
    } else {
        contract_sinks(hadrons, step);
    }
    return release_unneeded(hadrons, step->quark);
}
