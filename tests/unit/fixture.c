#include "fixture.h"

#include <math.h>

int reset_rig(void **state) {
    rig_random_links(*state);
    return 0;
}

double set_abelian_links(Rig *rig) {
    HostField links = host_like(&rig->links);
    const double b = 2 * M_PI / links.size[0];
    for (int i = 0; i < 4 * links.volume; i++) {
        const Point p = host_point(&links, i / 4);
        const double complex phase = i % 4 == 2 ? cexp(I * b * p.x[0]) : 1;
        *host_link(&links, p, i % 4) = (Matrix){{{phase}, {0, phase}, {0, 0, conj(phase * phase)}}};
    }
    rig_set_links(rig, links);
    return b;
}

void check_at_most(double value, double limit, const char *what, const char *file, int line) {
    if (value <= limit)
        return;
    print_error("%s is %.3e, and may be at most %.3e\n", what, value, limit);
    _fail(file, line);
}
