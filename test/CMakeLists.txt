find_package(GTest REQUIRED CONFIG)

# Tests mostly wait for other programs, so optimising them costs more than it saves.
add_compile_options($<$<CONFIG:Release>:-O0>)

file(GLOB Sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test-support STATIC ${Sources})
target_include_directories(test-support PUBLIC .)
target_link_libraries(test-support PUBLIC loopwright-libraries GTest::gmock)
set_source_files_properties(support/Paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\";LLVM_BIN_DIR=\"${LLVM_TOOLS_BINARY_DIR}\"")

# Each folder is one program, test-<folder>, unless it has a CMakeLists.txt of its own.
# Suites named Slow* run only under `ctest -C Slow`.
file(GLOB Files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp */CMakeLists.txt)
list(TRANSFORM Files REPLACE "/.*" "" OUTPUT_VARIABLE Folders)
list(REMOVE_DUPLICATES Folders)
list(REMOVE_ITEM Folders support)
foreach(Folder IN LISTS Folders)
  if("${Folder}/CMakeLists.txt" IN_LIST Files)
    add_subdirectory(${Folder})
    continue()
  endif()
  set(Sources ${Files})
  list(FILTER Sources INCLUDE REGEX "^${Folder}/")
  add_executable(test-${Folder} ${Sources})
  target_link_libraries(test-${Folder} PRIVATE test-support GTest::gmock_main)
  add_test(NAME ${Folder} COMMAND test-${Folder} --gtest_filter=-Slow*)
  add_test(NAME slow-${Folder} COMMAND test-${Folder} --gtest_filter=Slow* CONFIGURATIONS Slow)
  set_tests_properties(slow-${Folder} PROPERTIES TIMEOUT 7200)
endforeach()
