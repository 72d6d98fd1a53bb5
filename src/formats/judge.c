// Whether the links that a file holds can be used.
#include <math.h>
#include <string.h>

#include "formats/private.h"

static const double DISTANCE_OF_ROUNDING = 1e-13, DISTANCE_LIMIT = 1e-4, ADVICE_TOLERANCE = 1e-5;

ChecksumVerdict gauge_checksum_verdict(const GaugeHeader *header, const GaugeFindings *findings) {
    if (!header->has_checksum)
        return CHECKSUM_ABSENT;
    return memcmp(&header->checksum, &findings->checksum, sizeof(Checksum)) == 0 ? CHECKSUM_RIGHT
                                                                                 : CHECKSUM_WRONG;
}

bool gauge_checksum_is_telling(const GaugeHeader *header) {
    return header->has_checksum && GAUGE_FORMATS[header->format]->sum != SUM_NERSC;
}

bool gauge_plaquette_is_binding(const GaugeHeader *header) {
    return GAUGE_FORMATS[header->format]->plaquette_tolerance > 0 && !isnan(header->plaquette);
}

bool gauge_file_has_given_extents(const char *path, const GaugeHeader *header, Error *error) {
    const int *size = header->size;
    return !header->options.size[0] ||
           memcmp(size, header->options.size, sizeof header->size) == 0 ||
           FAIL(error, STATUS_INPUT, "%s states the extents %d,%d,%d,%d, unlike --extents", path,
                size[0], size[1], size[2], size[3]);
}

static bool check_checksum(const GaugeHeader *header, const GaugeFindings *findings, Error *error) {
    const uint32_t *found = findings->checksum.sums, *stated = header->checksum.sums;
    if (gauge_checksum_verdict(header, findings) != CHECKSUM_WRONG)
        return true;
    if (GAUGE_FORMATS[header->format]->sum == SUM_NERSC)
        return FAIL(error, STATUS_FILE,
                    "damaged: the links have the checksum %08x, not the stored %08x", found[0],
                    stated[0]);
    return FAIL(error, STATUS_FILE,
                "damaged: the links have the checksum %08x %08x, not the stored %08x %08x",
                found[0], found[1], stated[0], stated[1]);
}

static bool check_plaquette(const GaugeHeader *header, const GaugeFindings *findings,
                            double tolerance, Error *error) {
    const double found =
        gauge_file_is_own(header) ? findings->plaquette : findings->plain_plaquette;
    return isnan(header->plaquette) || fabs(header->plaquette - found) <= tolerance ||
           FAIL(error, STATUS_FILE, "the links have the plaquette %.12g, not the stored %.12g",
                found, header->plaquette);
}

static bool tolerate(bool may, const char *path, Log *log, Error *fault) {
    if (may)
        log_notice(log, "%s: %s; it is used all the same", path, fault->text);
    return may || FAIL_WITHIN(fault, "%s", path);
}

static void log_caveats(const char *path, const GaugeHeader *header, const GaugeFindings *findings,
                        Log *log) {
    if (!header->has_checksum)
        log_notice(log, "%s has no checksum, so %s", path,
                   gauge_plaquette_is_binding(header) ? "only its plaquette is checked"
                                                      : "damage may go unnoticed");
    if (GAUGE_FORMATS[header->format]->plaquette_tolerance > 0 && isnan(header->plaquette))
        log_notice(log, "%s states no plaquette to check", path);
    if (header->lacks_extents)
        log_notice(log,
                   "%s does not state its extents, and those given cannot be checked beyond their "
                   "volume; wrong ones scramble the links, whose plaquette is %.6f",
                   path, findings->plaquette);
    if (findings->had_boundary_sign)
        log_notice(log,
                   "%s: its last time links carry the sign of antiperiodic quarks, as QUDA saves "
                   "them; they are read without it",
                   path);
}

bool gauge_file_judge(const char *path, const GaugeHeader *header, const GaugeFindings *findings,
                      Log *log, Error *error) {
    const double tolerance = GAUGE_FORMATS[header->format]->plaquette_tolerance;
    const bool lenient = header->options.unverified;
    if (!check_checksum(header, findings, error) && !tolerate(lenient, path, log, error))
        return false;
    if (findings->distance_from_group > DISTANCE_LIMIT)
        return FAIL(error, STATUS_FILE, "%s: its links are not in SU(%d); one is off by %.1e%s",
                    path, header->colours, findings->distance_from_group,
                    header->is_open ? ", with all last time links taken to be zero, as one is"
                                    : "");
    if (!check_plaquette(header, findings, tolerance ? tolerance : ADVICE_TOLERANCE, error) &&
        !tolerate(lenient || !tolerance, path, log, error))
        return false;
    log_caveats(path, header, findings, log);
    return true;
}

bool gauge_file_needs_projection(const char *path, const GaugeHeader *header,
                                 const GaugeFindings *findings, Log *log) {
    const bool needs = findings->distance_from_group > DISTANCE_OF_ROUNDING;
    if (needs)
        log_notice(log, "%s: its links are unitary only to %.1e, and are projected to SU(%d)", path,
                   findings->distance_from_group, header->colours);
    return needs;
}
