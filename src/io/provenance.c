#include "io/provenance.h"

#include <string.h>

bool lineages_contradict(const Lineage *a, const Lineage *b) {
    return (*a->ensemble && *b->ensemble && strcmp(a->ensemble, b->ensemble) != 0) ||
           (a->has_replica && b->has_replica && a->replica != b->replica) ||
           (a->has_seed && b->has_seed && a->seed != b->seed);
}
