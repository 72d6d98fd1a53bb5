#include "rational/thiele.h"

#include <math.h>

// Neighbouring roots are further apart than this ratio, and none is so far beyond the nodes.
static const long double SEARCH_STEP = 1.05L, SEARCH_MARGIN = 1e8L;

// terms[0] + (x - nodes[0]) / (terms[1] + (x - nodes[1]) / (terms[2] + ...))
typedef struct {
    const long double *nodes;
    long double terms[2 * MAX_DEGREE + 1];
    int last;
} Fraction;

typedef enum { NUMERATOR, DENOMINATOR } Part;

static bool is_negative_at(const Fraction *fraction, Part part, long double x) {
    long double before = part == NUMERATOR, value = part == NUMERATOR ? fraction->terms[0] : 1;
    for (int k = 1; k <= fraction->last; k++) {
        const long double next = fraction->terms[k] * value + (x - fraction->nodes[k - 1]) * before;
        before = value;
        value = next;
    }
    return value < 0;
}

// Of the root between -low and -high.
static double bisect(const Fraction *fraction, Part part, long double low, long double high) {
    const bool at_low = is_negative_at(fraction, part, -low);
    for (int halving = 0; halving < 56; halving++) {
        const long double middle = (low + high) / 2;
        *(is_negative_at(fraction, part, -middle) == at_low ? &low : &high) = middle;
    }
    return (double)low;
}

static bool find_roots(const Fraction *fraction, Part part, double *roots) {
    const long double end = fraction->nodes[fraction->last] * SEARCH_MARGIN;
    long double x = fraction->nodes[0] / SEARCH_MARGIN;
    int count = 0;
    bool is_negative = is_negative_at(fraction, part, -x);
    while (2 * count < fraction->last && x < end) {
        if (is_negative_at(fraction, part, -x * SEARCH_STEP) != is_negative) {
            roots[count++] = bisect(fraction, part, x, x * SEARCH_STEP);
            is_negative = !is_negative;
        }
        x *= SEARCH_STEP;
    }
    return 2 * count == fraction->last;
}

bool thiele_interpolate(double power, const long double *nodes, int degree, double *zeros,
                        double *poles) {
    Fraction fraction = {nodes, .last = 2 * degree};
    long double *terms = fraction.terms;
    for (int i = 0; i <= fraction.last; i++) {
        terms[i] = powl(nodes[i], power);
        for (int k = 0; k < i; k++) // inverse differences
            terms[i] = (nodes[i] - nodes[k]) / (terms[i] - terms[k]);
    }
    return find_roots(&fraction, NUMERATOR, zeros) && find_roots(&fraction, DENOMINATOR, poles);
}
