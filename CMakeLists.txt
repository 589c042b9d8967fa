cmake_minimum_required(VERSION 3.20)
project(Loopwright VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Source-to-source loop rewriter for C and C++")

string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" IsTopLevel)
option(LOOPWRIGHT_TESTS "Build the tests and benchmarks" ${IsTopLevel})
option(LOOPWRIGHT_WERROR "Treat compiler warnings as errors" ${IsTopLevel})

if(IsTopLevel AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra $<$<BOOL:${LOOPWRIGHT_WERROR}>:-Werror>)

include(cmake/Dependencies.cmake)

# The clang-tidy module takes Clang from its host, so the library itself does not link it.
file(GLOB_RECURSE Sources CONFIGURE_DEPENDS lib/*.cpp)
add_library(loopwright-core STATIC ${Sources})
target_include_directories(loopwright-core PUBLIC lib)
target_link_libraries(loopwright-core PUBLIC loopwright-llvm-headers loopwright-isl)

set_source_files_properties(lib/driver/Installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOOPWRIGHT_VERSION=\"${PROJECT_VERSION}\";LOOPWRIGHT_CLANG=\"${LLVM_TOOLS_BINARY_DIR}/clang\"")
include(cmake/Oracle.cmake)

# What a program links: the library, then isl, then Clang.
add_library(loopwright-libraries INTERFACE)
target_link_libraries(loopwright-libraries INTERFACE loopwright-core loopwright-isl clang-cpp LLVM)

add_subdirectory(tool)
include(cmake/LoopwrightRewrite.cmake)
if(IsTopLevel)
  include(cmake/Package.cmake)
endif()

if(LOOPWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(bench/tool)
  file(GLOB Benchmarks CONFIGURE_DEPENDS bench/CMakeLists.txt)
  if(Benchmarks)
    add_subdirectory(bench)
  endif()
endif()
