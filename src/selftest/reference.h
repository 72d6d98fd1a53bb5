// A slow implementation of docs/conventions.md on the host. It shares no indexing with the program:
// every rank holds whole fields, in file order, and walks them by coordinates.
#pragma once

#include <complex.h>

#include "fermion/quark.h"
#include "gauge/action.h"

typedef struct {
    int n; // its colours
    double complex e[MAX_COLOURS][MAX_COLOURS];
} Matrix;

Matrix matrix_unit(int n);
Matrix matrix_product(Matrix a, Matrix b);
Matrix matrix_dagger(Matrix a);
Matrix matrix_sum(Matrix a, double complex factor, Matrix b); // a + factor b, where a may be zeroed
Matrix matrix_exponential(Matrix a);
double complex matrix_trace(Matrix a);

// T_a in the program's order, and 0 for the spare coefficient of an even n.
Matrix generator(int n, int a);

// p_a T_a
Matrix algebra_matrix(int n, const double *coefficients);

typedef struct {
    int x[4];
} Point;

// A whole field: [site][column][component].
typedef struct {
    int size[4], volume, columns, components;
    double complex *data;
} HostField;

HostField host_create(const int size[4], int columns, int components);
HostField host_like(const HostField *model);
void host_destroy(HostField *field);
int host_count(const HostField *field); // of complex numbers

Point host_point(const HostField *field, int site);
Point moved(Point p, int mu, int distance);

// Coordinates wrap around.
double complex *host_at(const HostField *field, Point p, int column);
int host_colours(const HostField *links);
Matrix host_link(const HostField *links, Point p, int mu);
void host_set_link(HostField *links, Point p, int mu, Matrix u);

// Whether the last time links are zero, and whether a point then lies on the first or last slice.
bool host_is_open(const HostField *links);
bool is_on_boundary(const HostField *links, Point p);

// For these links, with a coefficient of each generator in each direction.
HostField host_algebra(const HostField *links);

// The product of links from p along steps +-(mu + 1), which end with a 0.
Matrix path_product(const HostField *links, Point p, const int *steps);

// The mean Re tr / N of loops of `length` by 1 links, with the weights of the action at cG = 1.
double reference_loop(const HostField *links, int length);

HostField reference_gauge_force(const HostField *links, const GaugeSettings *settings);

HostField reference_stout(const HostField *links, const Stout *stout);

extern const double complex GAMMA[4][4][4], GAMMA5[4];

typedef struct {
    const HostField *links;
    const double *boundary;
    QuarkSettings quark;
    const HostField *clover_links; // reference_dirac sets them
} ReferenceDirac;

HostField reference_dirac(const ReferenceDirac *dirac, const HostField *psi);

// The force of Re(y^+ H x).
HostField reference_hopping_force(const ReferenceDirac *dirac, const HostField *y,
                                  const HostField *x);
