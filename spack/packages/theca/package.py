import os
import pathlib

from spack.package import *


class Theca(CMakePackage, CudaPackage):
    """Puts a C++ program's own nested classes, ragged arrays, dictionaries and tables on the GPU
    through Kokkos."""

    # The checkout that this recipe is in.
    git = pathlib.Path(__file__).resolve().parents[3].as_uri()

    test_requires_compiler = True

    version("main", branch="main")

    variant("openmp", default=False, description="Kokkos's OpenMP backend")
    variant("kernels", default=True, description="Hand ragged arrays to Kokkos Kernels")
    variant("mpi", default=False, description="Broadcasts and distributed dictionaries")
    variant("shared", default=True, description="Shared libraries")
    variant("perf_tests", default=False, description="The perf tests and theca-perf")
    variant(
        "cuda_relocatable_device_code",
        default=False,
        when="+cuda",
        description="Let kernels call methods that are in other source files",
    )

    depends_on("cxx", type="build")
    depends_on("cmake@3.23:", type=("build", "run"))  # `spack test` builds a user's project
    depends_on("kokkos@3.4:")
    depends_on("kokkos-kernels", when="+kernels")
    depends_on("mpi", when="+mpi")
    depends_on("benchmark", when="+perf_tests")
    depends_on("python@3.8:", type="run", when="+perf_tests")
    depends_on("googletest", type="test")

    for feature in ("cuda", "openmp", "shared"):
        for setting in (f"+{feature}", f"~{feature}"):
            depends_on(f"kokkos{setting}", when=setting)
            depends_on(f"kokkos-kernels{setting}", when=f"+kernels{setting}")

    with when("+cuda"):
        depends_on("cuda@12:")  # for C++20
        depends_on("kokkos@4:")
        depends_on("kokkos+wrapper")
        requires("%gcc", msg="Theca's CUDA code is for nvcc with GCC.")
        depends_on("kokkos+cuda_lambda", when="^kokkos@:4")
        for setting in ("+cuda_relocatable_device_code", "~cuda_relocatable_device_code"):
            depends_on(f"kokkos{setting}", when=setting)
        for arch in CudaPackage.cuda_arch_values:
            depends_on(f"kokkos cuda_arch={arch}", when=f"cuda_arch={arch}")
            depends_on(f"kokkos-kernels cuda_arch={arch}", when=f"+kernels cuda_arch={arch}")

    conflicts("+cuda cuda_arch=none", msg="Name the GPU, as in cuda_arch=90.")
    conflicts(
        "+shared+cuda_relocatable_device_code",
        msg="Kokkos has no relocatable device code in shared libraries. Add ~shared.",
    )
    conflicts("%gcc@:11", msg="Theca needs the C++20 of GCC 12 or later.")
    for backend in ("rocm", "sycl", "threads", "hpx"):
        conflicts(f"^kokkos+{backend}", msg="Theca's backends are CUDA, OpenMP and Serial.")

    consumer = "unit_tests/consumer"

    def cmake_args(self):
        args = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("Theca_ENABLE_TESTS", self.run_tests),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("Theca_ENABLE_KOKKOS_KERNELS", "kernels"),
            self.define_from_variant("Theca_ENABLE_MPI", "mpi"),
            self.define_from_variant("Theca_ENABLE_PERF_TESTS", "perf_tests"),
        ]
        if self.spec.satisfies("+kernels"):
            args.append(self.define("KokkosKernels_ROOT", self.spec["kokkos-kernels"].prefix))
        return args

    @run_after("install")
    def keep_consumer(self):
        cache_extra_test_sources(self, [self.consumer])

    def test_consumer(self):
        """Build and run a user's project against the installed package"""
        source = os.path.join(self.test_suite.current_test_cache_dir, self.consumer)
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        cmake("-S", source, "-B", "consumer", self.define("Theca_ROOT", self.prefix))
        cmake("--build", "consumer")
        Executable(os.path.join("consumer", "consumer"))()
