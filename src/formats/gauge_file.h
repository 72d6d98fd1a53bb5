// Gauge files of any known format, recognised by content. Failures have STATUS_FILE and name the
// file.
#pragma once

#include "base/directory.h"
#include "formats/encoding.h"
#include "formats/links.h"
#include "io/verify.h"
#include "io/writer.h"

// The `format` attribute of this program's own gauge files.
#define GAUGE_FORMAT "lqcd configuration"

// What the user says about a file.
typedef struct {
    int size[4];     // used if the file has no extents; else zeros will do
    bool unverified; // a wrong checksum or plaquette is only worth a notice
} GaugeOptions;

// What other codes call a configuration, which `convert` passes on. Texts are printable ASCII, and
// empty if unknown.
typedef struct {
    char ensemble_id[128], ensemble_label[128];
    char lfn[256]; // ILDG's logical file name
    int64_t sequence_number;
    bool has_sequence_number;
} GaugeLabels;

// What a file says about itself. It holds no pointers, so it can be broadcast.
typedef struct {
    GaugeOptions options;
    int format; // private to src/formats
    int size[4], colours;
    bool lacks_extents; // so they are the user's
    bool is_open;       // in time, as one of its last time links shows by being zero
    Encoding encoding;
    uint64_t offset;    // of the links, where they are one run of bytes; else 0
    int64_t trajectory; // -1 unless this program stored it; other codes' counters are unreliable
    bool has_checksum;
    Checksum checksum;
    double plaquette; // NaN if it states none
    char origin[256]; // who wrote it and when, in printable ASCII; may be empty
    Lineage lineage;  // if this program stored it
    GaugeLabels labels;
    char condition[16]; // the gauge that this program fixed it to; may be empty
} GaugeHeader;

// Reads the header alone, and checks it against the file's length. Not collective.
bool gauge_file_inspect(const char *path, const GaugeOptions *options, GaugeHeader *header,
                        Error *error);

// The same, collectively: the root reads, and all ranks get the header or the failure.
bool gauge_file_inspect_together(const Comm *comm, const char *path, const GaugeOptions *options,
                                 GaugeHeader *header, Error *error);

// Checks the extents of --extents, if there are any, against the file's. Fails with STATUS_INPUT.
bool gauge_file_has_given_extents(const char *path, const GaugeHeader *header, Error *error);

// Whether a file begins as HDF5 does, whatever it holds. Not collective.
bool gauge_file_is_hdf5(const char *path, bool *is_hdf5, Error *error);

const char *gauge_format_name(const GaugeHeader *header);
bool gauge_file_is_own(const GaugeHeader *header);

// What is found in the links as they are stored.
typedef struct {
    Checksum checksum;
    double plaquette, distance_from_group;
    double plain_plaquette; // see links_plain_plaquette
    bool had_boundary_sign; // the time links of the last slice were negated; that is undone
} GaugeFindings;

// Collective. Reads this rank's links, which must have the header's extents and colours, and fills
// in the checksum that they have.
bool gauge_file_read(Links *links, const char *path, const GaugeHeader *header,
                     GaugeFindings *findings, Error *error);

ChecksumVerdict gauge_checksum_verdict(const GaugeHeader *header, const GaugeFindings *findings);

// Whether it states a checksum that any change of the links would alter. NERSC's plain sum is none.
bool gauge_checksum_is_telling(const GaugeHeader *header);

// Whether the header states a plaquette that its links must have.
bool gauge_plaquette_is_binding(const GaugeHeader *header);

// Refuses a wrong checksum or plaquette, and links that miss the group by more than 32-bit rounding
// could explain. Gives notice of checks that the file does not allow.
bool gauge_file_judge(const char *path, const GaugeHeader *header, const GaugeFindings *findings,
                      Log *log, Error *error);

// Whether the links miss the group by more than 64-bit rounding. If so, gives notice that they are
// projected.
bool gauge_file_needs_projection(const char *path, const GaugeHeader *header,
                                 const GaugeFindings *findings, Log *log);

// A further root attribute.
typedef struct {
    char name[64];
    double values[2];
} GaugeNote;

typedef struct {
    int64_t trajectory; // -1 if unknown
    const Provenance *provenance;
    const GaugeNote *notes;
    int note_count;
    double plaquette, rectangle; // the rectangle may be NaN
    GaugeLabels labels;
    const char *tuning; // the state of a run that tunes itself; may be NULL
} GaugeRecord;

// Collective. Writes this program's own format.
bool gauge_file_write(const Comm *comm, Target target, const GaugeRecord *record,
                      const Sites *links, Error *error);

// Collective. The same into a file that was begun with GAUGE_FORMAT. Nothing can be put after it.
void gauge_file_put(Writer *writer, const GaugeRecord *record, const Sites *links);

typedef struct GaugeFormat GaugeFormat;

// The format to write: the one called `name`, or if that is NULL, the one that the path ends in.
// NULL, with STATUS_INPUT, if there is none.
const GaugeFormat *gauge_format_to_write(const char *name, const char *path, Error *error);

// Checks that it can hold a label and a logical file name, where they are wanted. Fails with
// STATUS_INPUT.
bool gauge_format_check_labels(const GaugeFormat *format, bool label, bool lfn, Error *error);

// Collective. Writes a file, and measures the record's plaquette. Fails with STATUS_INPUT if the
// format cannot hold the links' colours.
bool gauge_file_export(const GaugeFormat *format, Target target, GaugeRecord record,
                       const Links *links, Error *error);
