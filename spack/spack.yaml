# Installs this checkout: spack -e spack install
spack:
  repos:
  - .
  specs:
  - theca+perf_tests
  develop:
    theca:
      spec: theca@=main
      path: ..
  concretizer:
    unify: true
  view: true
