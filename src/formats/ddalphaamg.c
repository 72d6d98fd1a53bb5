// DDalphaAMG's configurations. They have the header and the length of openQCD's, but the extents,
// the sites and the directions are all in the order t, z, y, x. Only the plaquette tells them
// apart.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "formats/link.h"
#include "formats/private.h"

// Six times the scatter of the difference between two plaquettes of random links.
static const double NOISE = 2;

typedef enum { AS_OPENQCD, AS_DDALPHAAMG, ORDERS } Order;

// Two time slices of a file, and the plaquettes so far. Axes are the file's: 0 is the slowest.
typedef struct {
    const GaugeHeader *header; // as openQCD's
    int size[4], t;
    char *slices[2];
    double sums[ORDERS], count;
} Window;

typedef struct {
    int x[4];
} Site;

static Site next_site(const Window *window, Site site, int axis) {
    site.x[axis] = (site.x[axis] + 1) % window->size[axis];
    return site;
}

// openQCD keeps the link of an even site with the odd site at its end.
static Link link_at(const Window *window, Order order, Site site, int axis) {
    const bool is_at_end = order == AS_OPENQCD && site_parity(site.x) == EVEN;
    site = is_at_end ? next_site(window, site, axis) : site;
    const size_t place =
        ((size_t)site.x[1] * window->size[2] + site.x[2]) * window->size[3] + site.x[3];
    const size_t number =
        order == AS_OPENQCD ? place / 2 * 8 + 2 * axis + is_at_end : place * 4 + axis;
    return decode_link(window->header->encoding,
                       window->slices[site.x[0] != window->t] + number * sizeof(Link));
}

static void add_plaquette(Window *window, Site site, int mu, int nu) {
    for (Order order = 0; order < ORDERS; order++) {
        Link ways[2];
        for (int way = 0; way < 2; way++) {
            const int first = way ? nu : mu, second = way ? mu : nu;
            const Link a = link_at(window, order, site, first);
            const Link b = link_at(window, order, next_site(window, site, first), second);
            link_product(FOREIGN_COLOURS, *ways[way].at, *a.at, *b.at);
        }
        window->sums[order] += link_overlap(FOREIGN_COLOURS, *ways[0].at, *ways[1].at) / 3;
    }
    window->count++;
}

// The plane of the two fastest axes comes first in both orders.
static bool add_first_plane(Window *window, const Specimen *specimen) {
    const size_t sites = (size_t)window->size[2] * window->size[3];
    window->slices[0] = allocate(sites, sizeof(SiteLinks));
    const bool ok = specimen_read(specimen, window->header->offset, window->slices[0],
                                  sites * sizeof(SiteLinks));
    for (size_t i = 0; ok && i < sites; i++)
        add_plaquette(window, (Site){{0, 0, i / window->size[3], i % window->size[3]}}, 2, 3);
    free(window->slices[0]);
    return ok;
}

static bool add_slice(Window *window, const Specimen *specimen) {
    const int *size = window->size;
    const size_t sites = (size_t)size[1] * size[2] * size[3], bytes = sites * sizeof(SiteLinks);
    bool ok = true;
    for (int i = 0; i < 2; i++) {
        window->slices[i] = allocate(bytes, 1);
        ok = ok &&
             specimen_read(specimen, window->header->offset + (window->t + i) % size[0] * bytes,
                           window->slices[i], bytes);
    }
    for (size_t i = 0; ok && i < sites; i++) {
        const Site site = {{window->t, i / size[3] / size[2], i / size[3] % size[2], i % size[3]}};
        for (int mu = 0; mu < 4; mu++)
            for (int nu = 0; nu < mu; nu++)
                add_plaquette(window, site, mu, nu);
    }
    free(window->slices[0]);
    free(window->slices[1]);
    return ok;
}

static double miss(const Window *window, Order order) {
    return fabs(window->sums[order] / window->count - window->header->plaquette);
}

// With unit links, which fit both orders exactly, the order does not matter.
static bool is_surely_openqcd(const Window *window) {
    return (window->sums[AS_OPENQCD] > window->sums[AS_DDALPHAAMG] &&
            miss(window, AS_DDALPHAAMG) > miss(window, AS_OPENQCD) + NOISE / sqrt(window->count)) ||
           miss(window, AS_OPENQCD) < 1e-14;
}

// Most of openQCD's files show themselves in their first plane, and nearly all in their first
// slice. If the stored plaquette fits neither order, the right one has much the larger.
static bool has_its_order(const Specimen *specimen, const GaugeHeader *header) {
    const int *size = header->size;
    Window window = {header, {size[3], size[0], size[1], size[2]}};
    if (!add_first_plane(&window, specimen) || is_surely_openqcd(&window))
        return false;
    window.count = window.sums[AS_OPENQCD] = window.sums[AS_DDALPHAAMG] = 0;
    for (; window.t < window.size[0]; window.t++)
        if (!add_slice(&window, specimen) || is_surely_openqcd(&window))
            return false;
    return miss(&window, AS_OPENQCD) > OPENQCD_GAUGE.plaquette_tolerance &&
           (miss(&window, AS_DDALPHAAMG) <
                fmin(DDALPHAAMG_GAUGE.plaquette_tolerance, miss(&window, AS_OPENQCD)) ||
            window.sums[AS_DDALPHAAMG] > window.sums[AS_OPENQCD] + NOISE * sqrt(window.count));
}

static bool recognise(const Specimen *specimen) {
    GaugeHeader header = {0};
    return OPENQCD_GAUGE.recognise(specimen) &&
           OPENQCD_GAUGE.inspect(specimen, &header, &(Error){0}) &&
           (header.size[0] | header.size[1] | header.size[2] | header.size[3]) % 2 == 0 &&
           has_its_order(specimen, &header);
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    const bool ok = OPENQCD_GAUGE.inspect(specimen, header, error);
    const int z = header->size[0];
    header->size[0] = header->size[2];
    header->size[2] = z;
    return ok;
}

static bool read_links(const GaugeFormat *format, Links *links, const char *path,
                       const GaugeHeader *header, Checksum *checksum, Error *error) {
    const bool ok = packed_read(format, links, path, header, checksum, error);
    for (int site = 0; site < links->lattice->local_volume; site++) {
        Link *own = foreign_sites(links)[site];
        const SiteLinks reversed = {own[3], own[2], own[1], own[0]};
        memcpy(own, reversed, sizeof reversed);
    }
    return ok;
}

const GaugeFormat DDALPHAAMG_GAUGE = {.name = "DDalphaAMG",
                                      .plaquette_tolerance = 1e-5, // it may be copied from a text
                                      .recognise = recognise,
                                      .inspect = inspect,
                                      .read = read_links};
