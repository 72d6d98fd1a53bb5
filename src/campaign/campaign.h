// The measurements of `invert` or `measure` on each of a set of configurations, over as many jobs
// as it takes.
#pragma once

#include "base/progress.h"
#include "campaign/configurations.h"
#include "device/catalogue.h"
#include "dslash/boundary.h"
#include "field/footprint.h"
#include "gauge/files.h"
#include "measure/measurements.h"

typedef struct {
    const char *directory;
    bool propagators, links;
} CampaignOutput;

// The group `gauge`, which only checks the files.
typedef struct {
    int colours;
    int given;
} FileGroup;

extern const Key FILE_GROUP_KEYS[];

typedef struct {
    FileList files;
    LatticeSettings lattice;
    FileGroup gauge;
    DeviceSettings device;
    double walltime;
    Measurements measurements;
    CampaignOutput output;
} CampaignSettings;

// The entries of the keys that both commands begin with.
#define CAMPAIGN_KEYS                                                                         \
    {NAMED_KEY("configurations", CampaignSettings, files.patterns, KEY_TEXT),                 \
     KEY_LIST(CampaignSettings, files.pattern_count, MAX_PATTERNS), .is_path = true,          \
     .help = "gauge files or patterns, in any known format"},                                 \
        {NAMED_KEY("ensemble", CampaignSettings, files.ensemble, KEY_TEXT), .optional = true, \
         .help = "a name for the ensemble of other codes' files"},                            \
        {NAMED_KEY("replicas", CampaignSettings, files.replicas, KEY_LONG),                   \
         KEY_LIST(CampaignSettings, files.replica_count, MAX_PATTERNS), .max = 1e18,          \
         .optional = true,                                                                    \
         .help = "for other codes' files, the replica of each entry of configurations"},      \
        {KEY(CampaignSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS_SIZE_OPTIONAL},   \
        {OPTIONAL_GROUP(CampaignSettings, gauge), .members = FILE_GROUP_KEYS},                \
        {KEY(CampaignSettings, device, KEY_GROUP), .members = DEVICE_KEYS}, {                 \
        KEY(CampaignSettings, walltime, KEY_SECONDS), WALLTIME_RULES                          \
    }

// Those of their quarks.
#define QUARKS_KEY                                                               \
    NAMED_KEY("quarks", CampaignSettings, measurements.quarks.items, KEY_GROUP), \
        KEY_LIST(CampaignSettings, measurements.quarks.count, MAX_QUARKS),       \
        .group_size = sizeof(QuarkSettings), .physics = true
#define BOUNDARY_KEY \
    NAMED_KEY("boundary", CampaignSettings, measurements.quarks.boundary, KEY_REAL), BOUNDARY_RULES

// The work on one configuration, and on all that have its extents and colours.
typedef struct {
    const CampaignSettings *settings;
    const GaugeHeader *header;
} Assignment;

typedef struct Campaign Campaign;

// A configuration whose links are loaded.
typedef struct {
    Campaign *campaign;
    Configuration *item;
    Gauge *gauge;
    StoredLoops stored;
    FixedGauge fixed;
} Visit;

// What tells the two commands apart.
typedef struct {
    const Key *keys; // with MEASUREMENT_KEYS
    unsigned use;
    const ResultKind *result;      // the file that is written last
    const char *const *file_names; // of all its kinds of result, with that one last, and then NULL
    const char *unit;              // of progress, in the plural
    bool wants_polyakov;

    // Collective. Writes the results, and tells the campaign's pause and progress of each step.
    bool (*measure)(Visit *visit, Error *error);

    // All the rest may be NULL.
    long (*units)(const CampaignSettings *settings, const Configuration *item); // else 1
    double (*other_bytes)(Assignment assignment); // of the files beside the last one
    // Checks the settings against a configuration, beyond what their measurements do.
    bool (*check)(const CampaignSettings *settings, const Configuration *item, const Input *input,
                  Error *error);
    // Gives notice of what may not suit an ensemble, such as valence quarks that are not its sea's.
    void (*doubt)(const CampaignSettings *settings, const Configuration *item, Log *log);
    // For the files that a configuration needs beside its own. The second sets its `source_stamp`.
    bool (*check_other_files)(const Campaign *campaign, const Configuration *item, Error *error);
    bool (*stamp_other_files)(const CampaignSettings *settings, Configuration *item, Error *error);
    // Collective. Tells a dry run how the work would be done on a stand-in device.
    void (*describe)(const Domain *domain, Assignment assignment, Log *log);
    // Collective. Whether the files beside the last one are all there and current.
    bool (*check_the_rest)(const Campaign *campaign, Configuration *item, bool *are_current,
                           Error *error);
} CampaignKind;

extern const CampaignKind INVERT_CAMPAIGN, MEASURE_CAMPAIGN;
extern const Key INVERT_KEYS[], MEASURE_KEYS[];

// Reads and checks what does not depend on the configurations. The settings live as long as the
// input. NULL on failure.
const CampaignSettings *campaign_settings_read(const CampaignKind *kind, Input *input,
                                               Error *error);

struct Campaign {
    const CampaignKind *kind;
    const CampaignSettings *settings;
    const Configurations *configurations; // with their lattices planned
    const Comm *comm;
    Log *log;
    Provenance provenance; // each result adds the lineage of its configuration
    Directory directory;   // open on the root, while it runs
    Pause pause;
    Progress progress;
    // What is likely to be measured next, and what is being read in the background. All may be
    // NULL.
    const Configuration *next_item, *ahead_item;
    ReadAhead *ahead;
};

static inline Subject configuration_subject(const Configuration *item) {
    return (Subject){.name = item->path,
                     .size = item->header.size,
                     .colours = item->header.colours,
                     .is_open = item->header.is_open,
                     .is_foreign = !item->couplings,
                     .lattice = &item->lattice};
}

// Checks the settings against a configuration whose lattice is planned.
bool campaign_check(const Campaign *campaign, const Configuration *item, const Input *input,
                    Error *error);

// The work on one configuration, which refers to the assignment.
Work campaign_work(const Assignment *assignment);

// A task for its measurements, which still lacks the context and the way to begin its file.
Task visit_task(Visit *visit);

// Collective. Puts the gauge that its links were fixed to, by this job or before they were saved.
void visit_put_gauge(const Visit *visit, Writer *file);

// Collective. Begins that file.
Writer *visit_begin_result(const Visit *visit);

// Collective. Logs what a job would find, and fails where it would, as far as headers can tell.
bool campaign_foresee(const Campaign *campaign, Error *error);

// Collective. Passes over finished configurations, and those that another job is working on. One
// that is damaged or unreadable, or on which a solve fails, is logged and left out, and the job
// fails once the others are done. A result that cannot be written ends it at once.
bool campaign_run(Campaign *campaign, Device *device, Error *error);
