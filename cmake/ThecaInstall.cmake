# Installs the headers and the CMake package.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Theca)
configure_package_config_file(cmake/ThecaConfig.cmake.in ThecaConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(ThecaConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(DIRECTORY include/theca TYPE INCLUDE)
install(EXPORT ThecaTargets NAMESPACE Theca:: DESTINATION ${package_dir})
install(FILES
  ${PROJECT_BINARY_DIR}/ThecaConfig.cmake
  ${PROJECT_BINARY_DIR}/ThecaConfigVersion.cmake
  cmake/ThecaDependencies.cmake
  DESTINATION ${package_dir})
