// Bridge++ text: decimal numbers in the common order, and nothing else. Lines differ in length, so
// every rank scans the whole file, and converts and keeps only its own numbers.
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/private.h"

enum { SITE_NUMBERS = 4 * sizeof(Link) / sizeof(double), MAX_WORD = 64, TELLING_BYTES = 64 };

static bool recognise(const Specimen *specimen) {
    const char *text = specimen->start + text_mark_length(specimen->start);
    return strspn(text, "0123456789+-.eE \t\r\n") >= TELLING_BYTES;
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    const int *size = header->options.size;
    memcpy(header->size, size, sizeof header->size);
    header->lacks_extents = true;
    header->encoding.bits = 64;
    header->offset = text_mark_length(specimen->start);
    if (!size[0])
        return header_ask_for_extents("Bridge++ text has no header", error);
    const double numbers = (double)SITE_NUMBERS * size[0] * size[1] * size[2] * size[3];
    return 2 * numbers - 1 <= (double)specimen->length ||
           FAIL(error, STATUS_FILE, "too short for the %.0f numbers of %dx%dx%dx%d links", numbers,
                size[0], size[1], size[2], size[3]);
}

typedef struct {
    FILE *file;
    int64_t line;
    int cause;               // of a failure to read
    char word[MAX_WORD + 1]; // a longer one is cut off, and marked so that it is no number
} Scanner;

static bool next_word(Scanner *scanner) {
    int c;
    while (isspace(c = getc_unlocked(scanner->file)))
        scanner->line += c == '\n';
    size_t length = 0;
    for (; c != EOF && !isspace(c); c = getc_unlocked(scanner->file)) {
        if (length < MAX_WORD)
            scanner->word[length++] = (char)(c ? c : '?');
        else
            scanner->word[MAX_WORD - 1] = '?';
    }
    if (c == EOF && !scanner->cause && ferror(scanner->file))
        scanner->cause = errno;
    ungetc(c, scanner->file);
    scanner->word[length] = '\0';
    return length > 0;
}

static bool holds_site(const Lattice *lattice, int64_t number) {
    for (int mu = 0; mu < 4; number /= lattice->size[mu++])
        if (number % lattice->size[mu] / lattice->local[mu] != lattice->grid.position[mu])
            return false;
    return true;
}

static bool scan(Scanner *scanner, Links *links, Error *error) {
    const int *size = links->lattice->size;
    const int64_t expected = links->lattice->volume * SITE_NUMBERS;
    double *next = (double *)foreign_sites(links);
    int64_t count = 0;
    for (bool is_own = false; next_word(scanner); count++) {
        if (count % SITE_NUMBERS == 0)
            is_own = count < expected && holds_site(links->lattice, count / SITE_NUMBERS);
        char *end = "";
        if (is_own)
            *next++ = strtod(scanner->word, &end);
        if (*end)
            return FAIL(error, STATUS_FILE, "line %" PRId64 " is not a decimal number",
                        scanner->line);
    }
    return count == expected ||
           FAIL(error, STATUS_FILE,
                "%dx%dx%dx%d links are %" PRId64 " numbers, but it has %" PRId64, size[0], size[1],
                size[2], size[3], expected, count);
}

static bool read_links(const GaugeFormat *format, Links *links, const char *path,
                       const GaugeHeader *header, Checksum *checksum, Error *error) {
    (void)format, (void)checksum;
    Scanner scanner = {fopen(path, "rb"), .line = 1};
    const bool is_open = scanner.file && fseeko(scanner.file, (off_t)header->offset, SEEK_SET) == 0;
    bool ok = is_open && scan(&scanner, links, error);
    if (!is_open || ferror(scanner.file)) {
        errno = scanner.cause ? scanner.cause : errno;
        ok = FAIL_SYSTEM(error, "cannot read");
    }
    if (scanner.file)
        fclose(scanner.file);
    return comm_agree(links->comm, ok, error);
}

const GaugeFormat TEXT_GAUGE = {"Bridge++ text", .recognise = recognise, .inspect = inspect,
                                .read = read_links};
