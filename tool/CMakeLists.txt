file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_executable(loopwright ${Sources})
add_executable(Loopwright::loopwright ALIAS loopwright)
target_link_libraries(loopwright PRIVATE loopwright-libraries)
# The empty expression keeps a generator of several configurations from adding a subfolder.
set_target_properties(loopwright PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}$<0:>
  LOOPWRIGHT_COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/loopwright
  INSTALL_RPATH_USE_LINK_PATH ON)

# Clang and LLVM come from the clang-tidy that loads it.
file(GLOB Sources CONFIGURE_DEPENDS tidy/*.cpp)
add_library(loopwright-tidy MODULE ${Sources})
target_link_libraries(loopwright-tidy PRIVATE loopwright-core)
target_link_options(loopwright-tidy PRIVATE LINKER:--exclude-libs,ALL)

add_custom_target(loopwright-products DEPENDS loopwright loopwright-tidy)
if(NOT IsTopLevel)
  set_target_properties(loopwright-tidy PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
