// Landau and Coulomb gauge, by overrelaxation (Mandula and Ogilvie, Phys.
// Lett. B248 (1990) 156).
#pragma once

#include "config/schema.h"
#include "gauge/gauge.h"
#include "io/writer.h"

typedef enum { GAUGE_LANDAU, GAUGE_COULOMB } GaugeCondition;

extern const char *const GAUGE_CONDITIONS[];

typedef struct {
    GaugeCondition gauge;
    double tolerance, overrelaxation; // the second is NaN for the default
    int max_iterations;
    int given;
} FixingSettings;

extern const Key FIXING_KEYS[];

// A zeroed one stands for links that were not fixed.
typedef struct {
    const char *name;
    double functional; // the mean of Re tr U / N over the links that the gauge concerns
    double divergence; // the mean of tr (div A)^2 / N over the sites
    int iterations;
} FixedGauge;

// Collective. Transforms the links to a local maximum of the functional. Fails with
// STATUS_NUMERICAL or STATUS_PAUSED, and then leaves them as they were.
bool gauge_fix(Gauge *gauge, const FixingSettings *settings, FixedGauge *fixed, Error *error);

// Collective. Puts it as root attributes, if the links were fixed.
void fixed_gauge_put(const FixedGauge *fixed, Writer *file);
