#include "measure/hadron_step.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "measure/slice_sums.h"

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

Projection step_projection(const Hadrons *hadrons, const Step *step, Pair pair, int others) {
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
    Projection projection = step_projection(hadrons, step, pair, -1);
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
                                     const Spinor *partner, Projection projection,
                                     double complex *out) {
    const HadronSettings *settings = hadrons->plan.settings;
    const double mass = settings->correlators.untwisted_mass;
    QuarkSettings quark = settings->quarks.items[step->quark];
    Spinor up = physical_propagator(own, &quark, mass, (FlavourBlock){0});
    quark.mu = -quark.mu;
    Spinor down = physical_propagator(partner, &quark, mass, (FlavourBlock){0});
    const size_t count = (size_t)BARYONS * projection.momentum_count * hadrons->correlators.times;
    double complex *exchanged = allocate(count, sizeof *exchanged);
    projection.factor /= 2;
    contract_baryons(&up, &down, TWO_FLAVOURS, &projection, out);
    contract_baryons(&down, &up, TWO_FLAVOURS, &projection, exchanged);
    for (size_t i = 0; i < count; i++)
        out[i] += exchanged[i];
    free(exchanged);
    spinor_destroy(&up);
    spinor_destroy(&down);
}

// The Xi is the Sigma with its flavours exchanged. `out` is the place of the Sigma.
static void contract_hyperons(const Hadrons *hadrons, const Step *step, const Spinor *held,
                              Pair pair, double complex *out) {
    const bool *wanted = hadrons->plan.channels.baryons;
    const Spinor *light = &held[pair.quark], *strange = &held[pair.antiquark];
    const Projection two_strange = step_projection(hadrons, step, pair, 2),
                     two_light =
                         step_projection(hadrons, step, (Pair){pair.antiquark, pair.quark}, 2);
    const size_t count = 2 * (size_t)two_light.momentum_count * hadrons->correlators.times;
    if (wanted[XI]) {
        contract_baryons(strange, light, HYPERONS, &two_strange, out);
        memcpy(out + (XI - SIGMA) * count, out, count * sizeof *out);
    }
    if (wanted[SIGMA] || wanted[LAMBDA])
        contract_baryons(light, strange, HYPERONS, &two_light, out);
}

// All that the step's quark completes, for the sink with this index.
static void contract(Hadrons *hadrons, const Step *step, int sink, const Spinor *partner) {
    const Channels *channels = &hadrons->plan.channels;
    const Spinor *held = hadrons->held[sink], *own = &held[step->quark];
    for (int i = 0; i < channels->pair_count; i++) {
        const Pair pair = channels->pairs[i];
        if (MAX(pair.quark, pair.antiquark) != step->quark)
            continue;
        contract_pair(hadrons, step, held, pair,
                      correlators_at(&hadrons->correlators, step->index, sink, i, 0));
        if (channels_have_hyperons(channels) &&
            has_hyperons(hadrons->plan.settings, pair, step->source.type))
            contract_hyperons(hadrons, step, held, pair,
                              correlators_at(&hadrons->correlators, step->index, sink, i,
                                             channels->meson_count + 2 * SIGMA));
    }
    if (!channels_have_baryons(channels) ||
        !has_baryons(hadrons->plan.settings, step->quark, step->source.type))
        return;
    const Projection projection = step_projection(hadrons, step, channels->pairs[step->quark], 2);
    double complex *out = correlators_at(&hadrons->correlators, step->index, sink, step->quark,
                                         channels->meson_count);
    if (partner->parity[EVEN].buffer)
        contract_twisted_baryons(hadrons, step, own, partner, projection, out);
    else
        contract_baryons(own, own, ONE_FLAVOUR, &projection, out);
}

static Spinor taken(Spinor *psi) {
    const Spinor own = *psi;
    *psi = (Spinor){0};
    return own;
}

// A local propagator, if there is one, as a sink sees it. Unless that is to be kept, it is used up.
static Spinor at_sink(const Hadrons *hadrons, const Step *step, Sink sink, Spinor *local,
                      bool keeps) {
    const double *boundary = boundary_of(&hadrons->plan.settings->quarks, step->quark);
    if (!local->parity[EVEN].buffer)
        return (Spinor){0};
    Spinor psi = keeps ? spinor_create_copy(local) : taken(local);
    if (sink.kind == SINK_GAUSSIAN)
        smearer_apply(&hadrons->smearer, sink.width, boundary, ALL_TIMES, &psi);
    else
        project_on_wave(&psi, wave_of(hadrons->correlators.lattice, (int[3]){0}, boundary,
                                      step->source.position));
    return psi;
}

// The propagator comes as that of the first sink, and stays there if that is the local one.
static void contract_sinks(Hadrons *hadrons, Step *step) {
    const Channels *channels = &hadrons->plan.channels;
    const bool has_local = channels->sinks[0].kind == SINK_LOCAL,
               is_held = last_partner(channels, step->quark) > step->quark;
    Spinor spare = has_local ? (Spinor){0} : taken(&hadrons->held[0][step->quark]);
    Spinor *local = has_local ? &hadrons->held[0][step->quark] : &spare;
    if (has_local)
        contract(hadrons, step, 0, &step->partner);
    for (int sink = has_local; sink < channels->sink_count; sink++) {
        const bool has_more = sink + 1 < channels->sink_count;
        Spinor *own = &hadrons->held[sink][step->quark];
        *own = at_sink(hadrons, step, channels->sinks[sink], local,
                       has_more || (has_local && is_held));
        Spinor partner = at_sink(hadrons, step, channels->sinks[sink], &step->partner, has_more);
        contract(hadrons, step, sink, &partner);
        spinor_destroy(&partner);
        if (!is_held)
            spinor_destroy(own);
    }
}

static bool release_unneeded(Hadrons *hadrons, int present) {
    bool holds = false;
    for (int quark = 0; quark <= present; quark++) {
        const bool is_needed = last_partner(&hadrons->plan.channels, quark) > present;
        for (int sink = 0; !is_needed && sink < MAX_SINKS; sink++)
            spinor_destroy(&hadrons->held[sink][quark]);
        holds |= is_needed;
    }
    return holds;
}

void step_note_midpoint(Hadrons *hadrons, const Step *step, const double *midpoint) {
    const int times = hadrons->correlators.times;
    if (!quark_has_midpoint(&hadrons->plan.settings->quarks.items[step->quark]))
        return;
    double complex *own = midpoints_at(&hadrons->correlators, step->index, step->quark);
    for (int t = 0; t < times; t++)
        own[t] = normalisation(hadrons, step) * midpoint[(step->source.position[3] + t) % times];
}

bool step_contract(Hadrons *hadrons, Step *step) {
    if (step->source.type == SOURCE_MOMENTUM) {
        step_vertices(hadrons, step);
        spinor_destroy(&hadrons->held[0][step->quark]);
        return false;
    }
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
