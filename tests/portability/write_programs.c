// Writes the main kernels' programs as a vendor's driver would get them, for scripts/portability.
// They come from a rehearsal of the real operators, so that no definition or option is repeated
// here. A file is named after its quark, and begins with the build options as a comment.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "device/program.h"
#include "fermion/force.h"
#include "gauge/action.h"

typedef struct {
    QuarkSettings quark;
    int most_columns;
} Case;

static const Case CASES[] = {
    {{"Wilson", .kappa = 0.12}, 12},
    {{"twisted", .kappa = 0.12, .mu = 0.01}, 12},
    {{"clover", .kappa = 0.12, .csw = 1}, 12},
    {{"twisted clover", .kappa = 0.12, .mu = 0.01, .csw = 1}, 12},
    {{"doublet", QUARK_DOUBLET, .kappa = 0.12, .mu = 0.1, .epsilon = 0.05}, 12},
    {{"clover doublet", QUARK_DOUBLET, .kappa = 0.12, .mu = 0.1, .epsilon = 0.05, .csw = 1}, 12},
    {{"staggered", QUARK_STAGGERED, .mass = 0.1}, 3},
    {{"HISQ", QUARK_STAGGERED, .mass = 0.1, .links = {LINKS_HISQ}}, 3},
};

static void apply_schur(const Dirac *dirac, int bits, int columns) {
    Domain *domain = dirac_gauge(dirac)->domain;
    const Layout layout = {bits, columns, 3 * quark_spins(&dirac->quark)};
    Field in = field_create(domain, ODD, layout), out = field_create(domain, ODD, layout);
    const Operator schur = dirac_schur(dirac);
    operator_apply(&schur, &out, &in, PLAIN);
    field_destroy(&out);
    field_destroy(&in);
}

// The one hop of a solve that has no site matrix.
static void prepare_source(const Dirac *dirac, int columns) {
    Spinor b = dirac_spinor(dirac, columns);
    Field source = dirac_field(dirac, ODD, columns), scratch = dirac_field(dirac, EVEN, columns);
    dirac_schur_source(dirac, &source, &b, &scratch);
    field_destroy(&scratch);
    field_destroy(&source);
    spinor_destroy(&b);
}

static void compute_forces(const Dirac *dirac) {
    Gauge *gauge = dirac_gauge(dirac);
    Field force = algebra_field(gauge), x = dirac_field(dirac, ODD, 1);
    gauge_force(gauge, &(GaugeSettings){.beta = 4, .c1 = -0.331, .colours = 3}, &force);
    DiracForce sum = dirac_force_begin(dirac, (ForceTarget){&force});
    dirac_force_add_schur(&sum, 1, &x, &x);
    dirac_force_end(&sum);
    field_destroy(&x);
    field_destroy(&force);
}

static void rehearse(Device *device, const Lattice *lattice, const Case *own) {
    Domain *domain = domain_create(device, lattice);
    Gauge *gauge = gauge_create(domain, 3);
    Hopping *hopping = hopping_create(gauge, (double[]){0, 0, 0, 1});
    Dirac dirac = dirac_create(hopping, &own->quark);
    for (int columns = 1; columns <= own->most_columns; columns *= own->most_columns) {
        for (int bits = 64; bits >= 16; bits /= 2)
            apply_schur(&dirac, bits, columns);
        prepare_source(&dirac, columns);
    }
    for (int trial = 0; trial < 2; trial++) // a force tries one candidate in each launch
        compute_forces(&dirac);
    dirac_destroy(&dirac);
    hopping_destroy(hopping);
    gauge_destroy(gauge);
    domain_destroy(domain);
}

static void write_program(const Program *program, const char *stem, int number) {
    char *path = text_format("%s.%03d.cl", stem, number);
    FILE *file = fopen(path, "w");
    char *options = program_options(program->recipe.controls);
    if (!file || fprintf(file, "// %s\n%s", options, program->recipe.source) < 0 || fclose(file)) {
        perror(path);
        exit(STATUS_FILE);
    }
    free(options);
    free(path);
}

// Numbers them in the order of their first use, in which a kernel's first candidate comes first.
static void write_programs(const Program *latest, const char *stem) {
    int count = 0;
    for (const Program *program = latest; program; program = program->next)
        count++;
    for (const Program *program = latest; program; program = program->next)
        write_program(program, stem, --count);
}

// For one of 16 ranks, or for a single one, with 32^4 sites. The first rehearsal takes the tuner's
// first choices, and the second all its trials.
static void write_case(const Comm *comm, Vendor vendor, const Case *own, bool is_split,
                       const char *directory) {
    const int ranks = 1 + is_split, extent = 32 * ranks;
    const LatticeSettings settings = {{extent, extent, extent, extent},
                                      .grid = {ranks, ranks, ranks, ranks},
                                      .reach = quark_reach(&own->quark)};
    Lattice lattice;
    if (!lattice_plan(&lattice, &settings, is_split ? 16 : 1, 0, &(Error){0}))
        exit(STATUS_INPUT);
    Device *device = device_open_typical(comm, &(DeviceSettings){DEVICE_GPU, .memory = 1000});
    device->info.vendor = vendor;
    device->lists_programs = true;
    for (int tuning = 1; tuning >= 0; tuning--) {
        device->settings.tuning = tuning;
        rehearse(device, &lattice, own);
        tunings_close(device);
        device->tunings = NULL;
    }
    char *stem = text_format("%s/%s.%s", directory, own->quark.name, is_split ? "split" : "whole");
    write_programs(device->programs, stem);
    free(stem);
    device_close(device);
}

int main(int count, char **words) {
    Vendor vendor = VENDOR_NONE;
    while (count == 3 && vendor < VENDOR_COUNT && strcmp(vendor_name(vendor), words[1]) != 0)
        vendor++;
    if (count != 3 || vendor == VENDOR_COUNT) {
        fputs("Usage: write-programs NVIDIA|AMD|Intel|none DIRECTORY\n", stderr);
        return STATUS_INPUT;
    }
    Comm *comm = comm_start();
    for (int i = 0; i < COUNT_OF(CASES); i++)
        for (int is_split = 0; is_split < 2; is_split++)
            write_case(comm, vendor, &CASES[i], is_split, words[2]);
    comm_finish(comm);
    return STATUS_OK;
}
