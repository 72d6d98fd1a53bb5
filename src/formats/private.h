// Private to src/formats: what it takes to read and write one format. Failures give the cause
// without the path.
#pragma once

#include "base/text.h"
#include "formats/gauge_file.h"

enum { SPECIMEN_BYTES = 1 << 16 };

// A file under inspection.
typedef struct {
    const char *path;
    int descriptor;
    uint64_t length;
    Error *trouble;                 // the first error of the operating system
    char start[SPECIMEN_BYTES + 1]; // its first bytes, and then NULs
} Specimen;

// Whether it could read all these bytes. An error of the operating system overrides whatever the
// inspection then concludes.
bool specimen_read(const Specimen *specimen, uint64_t offset, void *bytes, size_t size);

typedef enum { SUM_NONE, SUM_SCIDAC, SUM_NERSC, SUM_MILC } SumKind;

// What a writer puts around the links.
typedef struct {
    const char *name; // of the file
    const Links *links;
    const GaugeRecord *record;
    const char *date;
    Checksum checksum;
    FILE *head, *tail;
} Frame;

struct GaugeFormat {
    const char *name;
    SumKind sum;
    double plaquette_tolerance; // 0 if a stated plaquette is only advice
    bool has_any_dimensions;    // two or three as well as four

    bool (*recognise)(const Specimen *specimen);
    bool (*inspect)(const Specimen *specimen, GaugeHeader *header, Error *error);
    // Collective. Gives the checksum of this rank's links alone.
    bool (*read)(const GaugeFormat *format, Links *links, const char *path,
                 const GaugeHeader *header, Checksum *checksum, Error *error);
    // The offset of a time link that leaves the last slice. If it is NULL, `inspect` must tell
    // whether the lattice is open.
    uint64_t (*last_time_link)(const GaugeHeader *header);
    // For links that are a run of sites from the header's offset on, and else NULL. The second
    // takes the bytes of this rank's sites at a local time, in any thread.
    size_t (*site_bytes)(const GaugeHeader *header);
    void (*take_slice)(const GaugeFormat *format, Links *links, const GaugeHeader *header, int t,
                       const char *bytes, Checksum *checksum);

    const char *endings[2]; // without the dot; the rest is for formats that can be written
    Encoding written_as;
    bool holds_label, holds_lfn;
    // Collective. Prints as many bytes whatever the checksum is.
    void (*frame)(const Frame *frame);
    // Collective. The reverse of `read`, into a file that has its full length.
    bool (*write)(const GaugeFormat *format, const Links *links, const char *path, uint64_t offset,
                  Checksum *checksum, Error *error);
};

extern const GaugeFormat HDF5_GAUGE, ILDG_GAUGE, NERSC_GAUGE, MILC_GAUGE, FERMIQCD_GAUGE,
    DDALPHAAMG_GAUGE, OPENQCD_GAUGE, TEXT_GAUGE;

// In the order in which they are tried, and ending in NULL.
extern const GaugeFormat *const GAUGE_FORMATS[];

// The links of a foreign format in SU(3), site by site.
static inline SiteLinks *foreign_sites(const Links *links) {
    return (SiteLinks *)links->values;
}

// Checks that the header's links take exactly `bytes`, and names another group whose links would.
bool header_check_length(const GaugeHeader *header, uint64_t bytes, Error *error);

// Records that the file needs extents from the user, for a reason, and returns false.
bool header_ask_for_extents(const char *reason, Error *error);

// Adds a phrase, which ends at the first of the characters in `ends`, to the header's origin.
void header_add_origin(GaugeHeader *header, const char *text, const char *ends);

// Copies text up to the first of the characters in `ends`, as printable ASCII without end blanks.
void copy_phrase(char *into, size_t size, const char *text, const char *ends);

// How a header spells labels and lineage: as lines of KEY = value, or as XML elements.
typedef enum { SPELT_NERSC, SPELT_XML } Spelling;

// The text from a key's value on, which is empty if there is none.
typedef const char *FindValue(const char *text, const char *key);

// These leave out the logical file name. The second prints NERSC's keys even where it has no value.
void labels_parse(GaugeHeader *header, Spelling spelling, FindValue *find, const char *text);
void labels_print(FILE *stream, Spelling spelling, const GaugeRecord *record);

// A decimal extent, kept within an int.
int parse_extent(const char *text);

// `read` and `write` for links in the common order: t, z, y, x, direction, row, column.
bool packed_read(const GaugeFormat *format, Links *links, const char *path,
                 const GaugeHeader *header, Checksum *checksum, Error *error);
bool packed_write(const GaugeFormat *format, const Links *links, const char *path, uint64_t offset,
                  Checksum *checksum, Error *error);
uint64_t packed_last_time_link(const GaugeHeader *header);
size_t packed_site_bytes(const GaugeHeader *header);
void packed_take_slice(const GaugeFormat *format, Links *links, const GaugeHeader *header, int t,
                       const char *bytes, Checksum *checksum);

#define PACKED_READING                                                                             \
    .read = packed_read, .last_time_link = packed_last_time_link, .site_bytes = packed_site_bytes, \
    .take_slice = packed_take_slice

// Collective. What gauge_file_read does once each rank has its links and their checksum.
void gauge_file_complete(Links *links, const GaugeHeader *header, GaugeFindings *findings);

// Adds the checksum of other sites.
void checksum_merge(SumKind kind, Checksum *checksum, Checksum other);

// Collective. Turns each rank's checksum into that of the whole lattice.
void checksum_combine(const Comm *comm, SumKind kind, Checksum *checksum);
