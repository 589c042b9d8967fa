# Finds Clang, LLVM and isl. Set Clang_DIR to choose among several versions.

set(OldestLLVM 19)
set(NewestLLVM 22)

# Clang's package accepts only an exact major and minor version, so look by folder.
set(Roots)
foreach(Major RANGE ${OldestLLVM} ${NewestLLVM})
  list(PREPEND Roots /usr/lib/llvm-${Major})
endforeach()
find_package(Clang REQUIRED CONFIG HINTS ${Roots})
if(LLVM_VERSION_MAJOR LESS OldestLLVM)
  message(FATAL_ERROR "Loopwright needs LLVM ${OldestLLVM} or later, but ${Clang_DIR} has "
                      "${LLVM_PACKAGE_VERSION}. Set Clang_DIR to a newer one.")
endif()

add_library(loopwright-llvm-headers INTERFACE)
target_include_directories(loopwright-llvm-headers SYSTEM INTERFACE
                           ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})

# libLLVM exports Polly's isl, so a shared libisl would be mixed with it at run time. Polly's
# archive is position-independent, and linked privately it is the only isl that we can reach.
find_library(LOOPWRIGHT_ISL_ARCHIVE libPollyISL.a PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_path(LOOPWRIGHT_ISL_HEADERS isl/cpp.h REQUIRED)
add_library(loopwright-isl INTERFACE)
target_include_directories(loopwright-isl SYSTEM INTERFACE ${LOOPWRIGHT_ISL_HEADERS})
target_link_libraries(loopwright-isl INTERFACE ${LOOPWRIGHT_ISL_ARCHIVE})
target_link_options(loopwright-isl INTERFACE LINKER:--exclude-libs,libPollyISL.a)
