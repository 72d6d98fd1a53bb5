// One measurement on each of a set of configurations, over as many jobs as it takes.
#pragma once

#include "base/progress.h"
#include "device/catalogue.h"
#include "gauge/files.h"
#include "measure/configurations.h"

typedef struct {
    const char *directory;
    bool propagators;
} CampaignOutput;

// The group `gauge`, which only checks the files.
typedef struct {
    int colours;
    int given;
} FileGroup;

extern const Key FILE_GROUP_KEYS[];

// The first member of a measurement's settings.
typedef struct {
    FileList files;
    LatticeSettings lattice;
    FileGroup gauge;
    DeviceSettings device;
    double walltime;
    CampaignOutput output;
} CampaignSettings;

// The entries of all its keys but `output`.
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

// Results of this kind are <name>.<number><suffix>.h5, with this `format` attribute.
typedef struct {
    const char *name, *format;
} ResultKind;

// The work on one configuration, and on all that have its extents and colours.
typedef struct {
    const CampaignSettings *settings;
    const GaugeHeader *header;
} Assignment;

typedef struct Campaign Campaign;

typedef struct {
    const Key *keys;
    ResultKind result;             // the file that is written last
    const char *const *file_names; // of all its kinds of result, with that one last, and then NULL
    const char *unit;              // of progress, in the plural
    bool wants_polyakov;

    // Reads and checks what does not depend on the configurations. The settings live as long as
    // the input. NULL on failure.
    const CampaignSettings *(*read)(Input *input, Error *error);
    // Checks the settings against some extents and colours. May be NULL.
    bool (*check)(const CampaignSettings *settings, const Configuration *item, const Input *input,
                  Error *error);
    // Gives notice of valence quarks that are not those of a configuration's sea. May be NULL.
    void (*compare_with_sea)(const CampaignSettings *settings, const Configuration *item, Log *log);
    // For the files that a configuration needs beside its own; both may be NULL. The second sets
    // its `source_stamp`.
    bool (*check_other_files)(const Campaign *campaign, const Configuration *item, Error *error);
    bool (*stamp_other_files)(const CampaignSettings *settings, Configuration *item, Error *error);

    long (*units)(Assignment assignment);
    double (*disk_bytes)(Assignment assignment);
    void (*rehearse)(Domain *domain, const void *assignment);

    // Collective. Tells a dry run how the work would be done on a stand-in device. May be NULL.
    void (*describe)(const Domain *domain, Assignment assignment, Log *log);

    // Collective. Whether the files beside the last one are all there and current. May be NULL.
    bool (*check_the_rest)(const Campaign *campaign, Configuration *item, bool *are_current,
                           Error *error);
    // Collective. Writes the results, and tells the campaign's pause and progress of each step.
    bool (*measure)(Campaign *campaign, Configuration *item, Gauge *gauge,
                    const StoredLoops *stored, Error *error);
} Measurement;

struct Campaign {
    const Measurement *measurement;
    const CampaignSettings *settings;
    const Configurations *configurations; // with their lattices planned
    const Comm *comm;
    Log *log;
    Provenance provenance; // each result adds the lineage of its configuration
    Directory directory;   // open on the root, while it runs
    Pause pause;
    Progress progress;
};

// Collective. Logs what a job would find, and fails where it would, as far as headers can tell.
bool campaign_foresee(const Campaign *campaign, Error *error);

// Collective. Passes over finished configurations, and those that another job is working on. One
// that is damaged or unreadable, or on which a solve fails, is logged and left out, and the job
// fails once the others are done. A result that cannot be written ends it at once.
bool campaign_run(Campaign *campaign, Device *device, Error *error);
