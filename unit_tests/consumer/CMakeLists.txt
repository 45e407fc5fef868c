# A user's project of several source files. It takes an installed Theca, or with THECA_SOURCE_DIR
# builds one from source.
cmake_minimum_required(VERSION 3.23)
project(ThecaConsumer CXX)

if(THECA_SOURCE_DIR)
  include(FetchContent)
  FetchContent_Declare(Theca SOURCE_DIR ${THECA_SOURCE_DIR})
  FetchContent_MakeAvailable(Theca)
else()
  find_package(Theca REQUIRED)
endif()

add_executable(consumer main.cpp total.cpp)
target_link_libraries(consumer PRIVATE Theca::theca)

enable_testing()
add_test(NAME consumer COMMAND consumer)
