// The HDF5 library's own state.
#pragma once

// Starts HDF5 without its error printing, and without its clean-up at the end, which crashes on a
// file that a full disk kept from closing. Call it once, before MPI starts: otherwise a parallel
// build has MPI_Finalize do that clean-up.
void hdf5_start(void);
