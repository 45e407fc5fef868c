find_package(GTest REQUIRED)

add_library(theca_test_support OBJECT support/main.cpp support/tools.cpp)
target_include_directories(theca_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(theca_test_support PUBLIC Theca::theca GTest::gtest)
theca_enable_warnings(theca_test_support)

add_subdirectory(core)
add_subdirectory(hierarchy)
add_subdirectory(ragged)
