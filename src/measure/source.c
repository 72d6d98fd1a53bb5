#include "measure/source.h"

#include "field/transfer.h"

static const char *const SOURCE_TYPES[] = {"point", NULL};

const Key SOURCE_KEYS[] = {
    {KEY(SourceSettings, type, KEY_CHOICE), .choices = SOURCE_TYPES, .fallback = "\"point\"",
     .physics = true, .help = "the kind of source"},
    {KEY(SourceSettings, position, KEY_INT), .length = 4, .max = MAX_EXTENT - 1,
     .fallback = "[0, 0, 0, 0]", .physics = true, .help = "x, y, z, t, counted from 0"},
    {0},
};

bool sources_check(const SourceSettings *sources, int count, const int size[4], const char *file,
                   const Input *input, Error *error) {
    for (int i = 0; i < count; i++) {
        for (int mu = 0; mu < 4; mu++) {
            if (sources[i].position[mu] < size[mu])
                continue;
            char path[64];
            snprintf(path, sizeof path, "sources.[%d].position", i);
            return REFUSE(input, path, error, "%c = %d lies outside %s, where it runs from 0 to %d",
                          "xyzt"[mu], sources[i].position[mu], file, size[mu] - 1);
        }
    }
    return true;
}

void source_fill(const SourceSettings *source, int first_column, Spinor *b) {
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        Field *field = &b->parity[parity];
        field_zero(field);
        for (int column = 0; column < field->layout.columns; column++)
            field_set(field, source->position, column, first_column + column, 1);
    }
}
