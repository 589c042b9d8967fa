# The oracle builds its run-time part with the user's compiler, so it carries the source.

file(GLOB RuntimeFiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/oracle/runtime/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${RuntimeFiles})
set(Entries "")
foreach(File IN LISTS RuntimeFiles)
  cmake_path(GET File FILENAME Name)
  file(READ ${File} Text)
  string(APPEND Entries "{\"${Name}\", R\"runtime(${Text})runtime\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/RuntimeFiles.inc CONTENT "@Entries@" @ONLY)
set_source_files_properties(lib/oracle/Compiler.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
set_source_files_properties(lib/frontend/Signature.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOOPWRIGHT_RESOURCE_DIR=\"${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}\"")
