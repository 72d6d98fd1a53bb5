// Usage: unit-tests [KEY=VALUE]... with the keys below, alone or under mpirun.
#include <stdlib.h>

#include "fixture.h"
#include "gauge/files.h"

typedef struct {
    int *suites, suite_count, colours;
    LatticeSettings lattice;
    DeviceSettings device;
    const char *file;
    GaugeSettings *actions;
    int action_count;
    LinkRecipe links;
} Settings;

static const char *const NAMES[] = {"field",     "gauge",    "dirac",     "determinant", "solver",
                                    "force",     "hmc",      "clover",    "heatbath",    "rational",
                                    "multigrid", "paths",    "staggered", "doublet",     "open",
                                    "stout",     "improved", "staged",    NULL};
static const struct CMUnitTest *const SUITES[] = {
    FIELD_TESTS,     GAUGE_TESTS,    DIRAC_TESTS,     DETERMINANT_TESTS, SOLVER_TESTS,
    FORCE_TESTS,     HMC_TESTS,      CLOVER_TESTS,    HEATBATH_TESTS,    RATIONAL_TESTS,
    MULTIGRID_TESTS, PATH_TESTS,     STAGGERED_TESTS, DOUBLET_TESTS,     OPEN_TESTS,
    STOUT_TESTS,     IMPROVED_TESTS, STAGED_TESTS};

static const Key KEYS[] = {
    {KEY(Settings, suites, KEY_CHOICE), KEY_LIST(Settings, suite_count, 64), .choices = NAMES,
     .optional = true, .help = "what to run"},
    {KEY(Settings, file, KEY_TEXT), .optional = true, .help = "links whose actions are printed"},
    {KEY(Settings, actions, KEY_GROUP), KEY_LIST(Settings, action_count, 64), .members = GAUGE_KEYS,
     .group_size = sizeof(GaugeSettings), .optional = true, .help = "those, with c1"},
    {NAMED_OPTIONAL_GROUP("stout", Settings, links.stout), .members = STOUT_KEYS,
     .help = "the smearing whose plaquette is printed"},
    {KEY(Settings, colours, KEY_INT), .fallback = "3", .help = "the N of SU(N)"},
    {KEY(Settings, lattice, KEY_GROUP), .members = LATTICE_KEYS},
    {KEY(Settings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {0},
};

static int run_suite(int suite, Rig *rig) {
    struct CMUnitTest tests[64];
    size_t count = 0;
    for (; SUITES[suite][count].name; count++) {
        tests[count] = SUITES[suite][count];
        tests[count].initial_state = rig;
    }
    return _cmocka_run_group_tests(NAMES[suite], tests, count, NULL, NULL);
}

// No command prints the value of a gauge action, or the plaquette of stout links.
static bool print_actions(const Settings *settings, Rig *rig) {
    const Comm *comm = rig->domain->comm;
    Log log = {comm_is_root(comm) ? stdout : NULL};
    GaugeHeader header;
    const bool ok =
        gauge_file_inspect_together(comm, settings->file, &(GaugeOptions){0}, &header,
                                    &rig->error) &&
        gauge_load(rig->gauge, settings->file, &header, NULL, &(StoredLoops){0}, &log, &rig->error);
    for (int i = 0; ok && i < settings->action_count; i++)
        log_line(&log, "action %.17g", gauge_action(rig->gauge, &settings->actions[i]));
    const Dslash hop = dslash_create(&WILSON_HOP, rig->hopping, &settings->links);
    if (ok && dslash_is_smeared(&hop))
        log_line(&log, "plaquette %.17g", gauge_loops(dslash_links(&hop)).plaquette);
    return ok;
}

static int run_suites(const Settings *settings, Device *device, const Lattice *lattice) {
    Rig rig = rig_create(domain_create(device, lattice), settings->colours);
    int failures = settings->file && !print_actions(settings, &rig);
    for (int i = 0; i < settings->suite_count; i++)
        failures += run_suite(settings->suites[i], &rig);
    rig_destroy(&rig);
    domain_destroy(rig.domain);
    return failures;
}

int main(int count, char **words) {
    Comm *comm = comm_start();
    Log log = {comm_is_root(comm) ? stdout : NULL};
    Error error = {0};
    Input *input = input_parse("unit-tests", "", 0, &error);
    bool ok = true;
    for (int i = 1; ok && i < count; i++)
        ok = input_override(input, words[i], &error);
    Settings settings = {0};
    Lattice lattice;
    ok = ok && input_read(input, KEYS, &settings, &error) &&
         lattice_plan(&lattice, &settings.lattice, comm_size(comm), comm_rank(comm), &error);
    Device *device = ok ? device_open(comm, &settings.device, &log, &error) : NULL;
    ok = device && run_suites(&settings, device, &lattice) == 0;
    if (!device)
        log_error(&log, &error);
    device_close(device);
    input_destroy(input);
    comm_finish(comm);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
