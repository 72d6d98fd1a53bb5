#include "multigrid/hierarchy.h"

#include <math.h>

#include "multigrid/dense.h"

// Up to this change of the mass and twist together, a smoother's step still fits.
static const double NEARBY_MASS = 0.1;

Identity identity_of(const Dirac *dirac) {
    const Twist twist = dirac->kind->twist(dirac);
    return (Identity){dirac->quark, dirac->shift, *hopping_phases(dirac->dslash.hopping),
                      (twist.of[EVEN] + twist.of[ODD]) / 2};
}

static bool have_same_phases(const Identity *a, const Identity *b) {
    for (int i = 0; i < 16; i++)
        if (a->phases.factor[i / 4][i / 2 % 2][i % 2] != b->phases.factor[i / 4][i / 2 % 2][i % 2])
            return false;
    return true;
}

// 0 unless they differ only in mass and twist.
static double hop_ratio(const Identity *a, const Identity *b) {
    return have_same_phases(a, b) ? quark_kind(&a->quark)->hop_ratio(&a->quark, &b->quark) : 0;
}

static bool are_alike(const Identity *a, const Identity *b) {
    return quarks_are_alike(&a->quark, &b->quark) && a->shift == b->shift && have_same_phases(a, b);
}

static void init_coarse(GridLevel *level, const GridLevel *finer, Space space) {
    *level = (GridLevel){.plan = finer->plan,
                         .space = space,
                         .matrix = coarse_matrix(&level->coarse),
                         .coarse = coarse_create(space),
                         .bits = 32,
                         .finer = finer,
                         .ratio = 1};
}

static void init_coarsest(GridLevel *level) {
    const Space space = level->space;
    const Domain *domain = space.domain;
    if (agglomerate_pays(domain->device, &domain->lattice, space.cells)) {
        level->agglomerate = agglomerate_create(space);
        level->whole = level + 1;
        init_coarse(level->whole, level->finer, level->agglomerate.whole);
    }
    if (dense_is_affordable(domain->device, &domain->lattice, space.cells))
        level_solving(level)->inverse = dense_create(level_solving(level)->space);
}

static void destroy_coarse(GridLevel *level) {
    if (level->whole)
        coarse_destroy(&level->whole->coarse);
    coarse_destroy(&level->coarse);
    buffer_release(level_solving(level)->inverse);
    agglomerate_destroy(&level->agglomerate);
    domain_destroy(level->space.domain);
}

static void add_level(GridLevel *level, const Coarsening *step, bool is_last) {
    const Lattice lattice = coarse_lattice(&level->space.domain->lattice, step->block);
    const Space space = {domain_create(level->space.domain->device, &lattice), step->vectors, 2};
    level->coarser = level + 1;
    init_coarse(level->coarser, level, space);
    if (is_last)
        init_coarsest(level->coarser);
    level->transfer = transfer_create(level->space, space, step->block);
    for (int i = 0; i < step->vectors; i++)
        level->vectors[i] = space_field(level->space, ODD, 32, 1);
}

void hierarchy_init(Hierarchy *self, const Gauge *gauge, const MultigridPlan *plan, int bits) {
    *self = (Hierarchy){.plan = *plan};
    self->levels[0] = (GridLevel){
        .plan = &self->plan, .space = {gauge->domain, 1, 4 * gauge->colours}, .bits = bits};
    for (int i = 0; i < plan->coarse_levels; i++)
        add_level(&self->levels[i], &plan->steps[i], i == plan->coarse_levels - 1);
    if (plan->slack > 0)
        self->links = field_in_precision(&gauge->links, 32);
}

void hierarchy_destroy(Hierarchy *self) {
    for (int i = self->plan.coarse_levels - 1; i >= 0; i--) {
        GridLevel *level = &self->levels[i];
        for (int k = 0; k < MAX_VECTORS; k++)
            field_destroy(&level->vectors[k]);
        transfer_destroy(&level->transfer);
        destroy_coarse(level->coarser);
    }
    field_destroy(&self->links);
}

// A twisted mass spreads the coarsest eigenvalues along the imaginary axis, where an iterative
// solver is slow unless they keep well away from 0.
static double twist_factor(Hierarchy *self, const Dirac *dirac, double twist) {
    if (!isnan(self->plan.twist_factor))
        return self->plan.twist_factor;
    const double mu = fabs(twist) / dirac->kind->twist(dirac).unit;
    const GridLevel *coarsest = level_solving(&self->levels[self->plan.coarse_levels]);
    return coarsest->inverse ? 1 : fmax(1, fmin(5, 0.02 / mu));
}

// D = s (D_built + 1 / s - 1 + a twist), and D^+ is gamma5 D gamma5 at the opposite twist. A shift
// acts only on the odd sites, which for smooth vectors is as half of it on all.
static MassShift point_at(Hierarchy *self, const Dirac *dirac, Adjoint adjoint) {
    const Identity now = identity_of(dirac);
    const double ratio = hop_ratio(&now, &self->built);
    const double twist = adjoint_sign(adjoint) * now.twist / ratio;
    GridLevel *finest = self->levels;
    self->fine = (FineOperator){*dirac, adjoint};
    finest->matrix = fine_matrix(&self->fine);
    finest->ratio = (float)ratio;
    finest->flips = adjoint == ADJOINT;
    return (MassShift){1 / ratio - 1, twist - self->built.twist,
                       twist_factor(self, dirac, now.twist) * twist - self->built.twist};
}

// For the coarse matrices that are about to be built. They never have a shift in them.
static void take_as_base(Hierarchy *self, const Dirac *dirac) {
    const Gauge *gauge = dirac_gauge(dirac);
    Dirac base = *dirac;
    base.shift = 0;
    self->built = identity_of(&base);
    self->shift = point_at(self, &base, PLAIN);
    self->version = gauge->version;
    if (self->links.buffer)
        field_copy(&self->links, &gauge->links);
}

static void take_as_origin(Hierarchy *self) {
    self->origin = self->tuned = self->built;
    for (int i = 0; i < self->plan.coarse_levels; i++)
        self->smoothers[i] = self->levels[i].smoother;
}

bool hierarchy_set_up(Hierarchy *self, const Dirac *dirac, RandomStream stream, Error *error) {
    self->stream = stream;
    take_as_base(self, dirac);
    const bool ok = level_set_up(self->levels, stream, self->shift, error);
    take_as_origin(self);
    return ok;
}

bool hierarchy_improve(Hierarchy *self, const Dirac *dirac, int passes, Error *error) {
    const Dirac unshifted = dirac_shifted(dirac, -dirac->shift);
    hierarchy_aim(self, &unshifted, PLAIN);
    const Identity before = self->built;
    take_as_base(self, dirac);
    if (!are_alike(&before, &self->built))
        level_rebuild(self->levels, self->shift);
    const bool ok = level_improve(self->levels, passes, self->stream, self->shift, error);
    take_as_origin(self);
    return ok;
}

static void restore_smoothers(Hierarchy *self) {
    self->tuned = self->origin;
    for (int i = 0; i < self->plan.coarse_levels; i++)
        self->levels[i].smoother = self->smoothers[i];
}

// Their steps depend on the operator alone, and not on those before it.
static void fit_smoothers(Hierarchy *self, const Identity *now) {
    const double ratio = hop_ratio(now, &self->origin);
    if (fabs(1 / ratio - 1) + fabs(fabs(now->twist) - fabs(self->origin.twist)) <= NEARBY_MASS) {
        restore_smoothers(self);
    } else if (!are_alike(now, &self->tuned)) {
        level_retune(self->levels, self->stream);
        self->tuned = *now;
    }
}

// By more than the plan's slack, in the root mean square of their entries.
static bool links_have_moved(Hierarchy *self, const Gauge *gauge) {
    const bool is_same = self->version == gauge->version;
    self->version = gauge->version;
    if (is_same || !self->links.buffer)
        return !is_same;
    Field change = field_like(&self->links);
    field_copy(&change, &self->links);
    field_axpy(&change, -1, &gauge->links);
    const double entries = 4.0 * change.layout.components * (double)gauge->domain->lattice.volume;
    const double distance = sqrt(field_total_norm2(&change) / entries);
    field_destroy(&change);
    return distance > self->plan.slack;
}

// For a quark that may be another than the operator's.
static void build(Hierarchy *self, const Dirac *dirac, const QuarkSettings *quark,
                  void (*how)(GridLevel *, MassShift)) {
    const bool is_own = quarks_are_alike(quark, &dirac->quark);
    Dirac base = is_own ? *dirac : dirac_create(dirac->dslash.hopping, quark);
    take_as_base(self, &base);
    how(self->levels, self->shift);
    if (!is_own)
        dirac_destroy(&base);
}

void hierarchy_aim(Hierarchy *self, const Dirac *dirac, Adjoint adjoint) {
    const Identity now = identity_of(dirac);
    if (links_have_moved(self, dirac_gauge(dirac))) {
        restore_smoothers(self);
        build(self, dirac, &self->origin.quark, level_follow);
    }
    Identity base = hop_ratio(&now, &self->origin) > 0 ? self->origin : now;
    base.shift = 0;
    if (!are_alike(&base, &self->built))
        build(self, dirac, &base.quark, level_rebuild);
    const MassShift old = self->shift, shift = self->shift = point_at(self, dirac, adjoint);
    if (shift.mass != old.mass || shift.twist != old.twist ||
        shift.coarsest_twist != old.coarsest_twist)
        level_shift(self->levels, shift);
    fit_smoothers(self, &now);
}
