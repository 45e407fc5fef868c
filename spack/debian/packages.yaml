# Debian 12's packages as externals, for a trial on a laptop: spack -C spack/debian -e spack install
packages:
  all:
    require: "%gcc"
    providers:
      mpi: [openmpi]
  kokkos:
    buildable: false
    externals:
    - {spec: kokkos@3.4.01+serial+shared~openmp~cuda, prefix: /usr}
  kokkos-kernels:
    buildable: false
    externals:
    - {spec: kokkos-kernels@3.4.01+shared~openmp~cuda, prefix: /usr}
  benchmark:
    buildable: false
    externals:
    - {spec: benchmark@1.7.1, prefix: /usr}
  cmake:
    buildable: false
    externals:
    - {spec: cmake@3.25.1, prefix: /usr}
  gmake:
    buildable: false
    externals:
    - {spec: gmake@4.3, prefix: /usr}
  openmpi:
    buildable: false
    externals:
    - {spec: openmpi@4.1.4, prefix: /usr}
  python:
    buildable: false
    externals:
    - {spec: python@3.11.2, prefix: /usr}
