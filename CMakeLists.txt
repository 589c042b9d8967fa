cmake_minimum_required(VERSION 3.20)
project(Loopwright VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Clang REQUIRED CONFIG)

file(GLOB_RECURSE Sources CONFIGURE_DEPENDS lib/*.cpp)
add_library(loopwright-core STATIC ${Sources})
target_include_directories(loopwright-core PUBLIC lib)
target_include_directories(loopwright-core SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_options(loopwright-core PUBLIC -Wall -Wextra -Werror)
