// Writing any of the formats.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/private.h"
#include "io/writer.h"

const GaugeFormat *gauge_format_to_write(const char *name, const char *path, Error *error) {
    const char *dot = strrchr(file_name(path), '.');
    const char *wanted = name ? name : dot ? dot + 1 : "";
    for (const GaugeFormat *const *format = GAUGE_FORMATS; *format; format++) {
        for (int i = 0; i < COUNT_OF((*format)->endings) && (*format)->endings[i]; i++)
            if (strcasecmp(wanted, (*format)->endings[i]) == 0 ||
                (name && strcasecmp(name, (*format)->name) == 0))
                return *format;
    }
    if (name)
        error_set(error, STATUS_INPUT,
                  "--format must be h5, ildg, lime, nersc, openqcd or milc, not \"%s\"", name);
    else
        error_set(error, STATUS_INPUT,
                  "%s: the name must end in .h5, .ildg, .lime, .nersc, .openqcd or .milc, unless "
                  "--format chooses the format",
                  path);
    return NULL;
}

bool gauge_format_check_labels(const GaugeFormat *format, bool label, bool lfn, Error *error) {
    const char *option = label && !format->holds_label ? "label"
                         : lfn && !format->holds_lfn   ? "lfn"
                                                       : NULL;
    return !option ||
           FAIL(error, STATUS_INPUT, "the %s format has no place for --%s", format->name, option);
}

static bool write_at(int file, const TextBuilder *text, uint64_t offset) {
    errno = ENOSPC; // the cause of a short write
    return pwrite(file, text->bytes, text->length, (off_t)offset) == (ssize_t)text->length;
}

// Gives the draft its full length, and all but the links.
static bool write_frame(const char *draft, const TextBuilder *head, uint64_t link_bytes,
                        const TextBuilder *tail, Error *error) {
    const int file = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    const uint64_t end = head->length + link_bytes;
    bool ok = file >= 0 && ftruncate(file, (off_t)(end + tail->length)) == 0 &&
              write_at(file, head, 0) && write_at(file, tail, end);
    ok = file >= 0 && close(file) == 0 && ok;
    return ok || FAIL_SYSTEM(error, "cannot write");
}

// Also gives the offset of the links.
static bool put_frame(const GaugeFormat *format, Frame frame, const char *draft, uint64_t *offset,
                      Error *error) {
    TextBuilder head, tail;
    text_begin(&head);
    text_begin(&tail);
    frame.head = head.stream;
    frame.tail = tail.stream;
    format->frame(&frame);
    text_end(&head);
    text_end(&tail);
    const Comm *comm = frame.links->comm;
    const uint64_t link_bytes =
        4 * (uint64_t)frame.links->lattice->volume * encoded_link_bytes(format->written_as);
    const bool ok = !comm_is_root(comm) || write_frame(draft, &head, link_bytes, &tail, error);
    *offset = head.length;
    comm_broadcast(comm, offset, sizeof *offset);
    free(head.bytes);
    free(tail.bytes);
    return comm_agree(comm, ok, error);
}

static bool write_draft(const GaugeFormat *format, Frame frame, const char *draft, Error *error) {
    uint64_t offset = 0;
    if (!put_frame(format, frame, draft, &offset, error) ||
        !format->write(format, frame.links, draft, offset, &frame.checksum, error))
        return false;
    checksum_combine(frame.links->comm, format->sum, &frame.checksum);
    return put_frame(format, frame, draft, &offset, error);
}

bool gauge_file_export(const GaugeFormat *format, Target target, GaugeRecord record,
                       const Links *links, Error *error) {
    const Comm *comm = links->comm;
    const char *path = target.path;
    record.plaquette =
        format == &HDF5_GAUGE ? links_plaquette(links) : links_plain_plaquette(links);
    const Sites sites = links_as_sites(links);
    if (format == &HDF5_GAUGE)
        return gauge_file_write(comm, target, &record, &sites, error);
    if (links->colours != FOREIGN_COLOURS)
        return FAIL(error, STATUS_INPUT,
                    "%s: the %s format exists only for SU(3), and these links are SU(%d); only .h5 "
                    "holds them",
                    path, format->name, links->colours);
    if (lattice_dimensions(links->lattice) < 4)
        return FAIL(error, STATUS_INPUT,
                    "%s: the %s format exists only for four dimensions, and these links have %d; "
                    "only .h5 holds them",
                    path, format->name, lattice_dimensions(links->lattice));
    char date[32];
    strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y UTC",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    char *draft = draft_shared_path(comm, path);
    bool ok = write_draft(format, (Frame){file_name(path), links, &record, date}, draft, error) ||
              FAIL_WITHIN(error, "%s", path);
    if (comm_is_root(comm)) {
        ok = ok && target_publish(target, draft, error);
        unlink(draft);
    }
    free(draft);
    return comm_agree(comm, ok, error);
}
