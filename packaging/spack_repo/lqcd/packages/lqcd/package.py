# For Spack 1.0 or later. Spack itself has not run this recipe: a test only builds lqcd with the
# arguments that it gives to make. docs/portability.md says how to use it.
from pathlib import Path

from spack.package import depends_on, version
from spack_repo.builtin.build_systems.makefile import MakefilePackage


class Lqcd(MakefilePackage):
    """Lattice QCD ensembles and quark propagators on OpenCL devices."""

    # The archive that `make dist` leaves in this source tree, which has no fixed checksum.
    url = (Path(__file__).resolve().parents[5] / "build/lqcd-0.1.0.tar.gz").as_uri()

    version("0.1.0")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi")
    depends_on("ocl-icd+headers")
    depends_on("libconfig")
    depends_on("hdf5@1.10.7:")
    depends_on("zlib-api")
    depends_on("lapack")

    @property
    def build_targets(self) -> list[str]:
        # Not every MPI or LAPACK has a file for pkg-config.
        return [
            f"CC={self.spec['mpi'].mpicc}",
            "MPI_CFLAGS=",
            "MPI_LIBS=",
            f"LAPACK_LIBS={self.spec['lapack'].libs.ld_flags}",
        ]

    @property
    def install_targets(self) -> list[str]:
        return ["install", f"PREFIX={self.prefix}", *self.build_targets]
