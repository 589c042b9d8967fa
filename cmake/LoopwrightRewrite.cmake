# loopwright_rewrite(TARGET [VERIFY] [STRICT] [OPTIONS option...])
#
# Rewrites the loops of the target's C and C++ sources, and of the headers that they include, each
# time one is compiled. The sources stay untouched; the rewritten files are kept for reading under
# loopwright/TARGET in the target's build folder. A launcher that the target already has, such as
# ccache, runs after the rewrite.
function(loopwright_rewrite Target)
  cmake_parse_arguments(PARSE_ARGV 1 Given "VERIFY;STRICT" "" "OPTIONS")
  if(NOT TARGET ${Target})
    message(FATAL_ERROR "loopwright_rewrite: there is no target '${Target}'")
  elseif(DEFINED Given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "loopwright_rewrite: unknown arguments '${Given_UNPARSED_ARGUMENTS}'; "
                        "options of the command go after OPTIONS")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "loopwright_rewrite needs a Ninja or Makefile generator")
  endif()

  get_target_property(Folder ${Target} BINARY_DIR)
  set(Options --pragmas=all --output-dir=${Folder}/loopwright/${Target})
  if(Given_VERIFY)
    list(APPEND Options --verify)
  endif()
  if(Given_STRICT)
    list(APPEND Options --strict)
  endif()
  list(APPEND Options ${Given_OPTIONS})

  # Neither property below takes a generator expression in CMake 3.20.
  get_target_property(IsInstalled Loopwright::loopwright IMPORTED)
  if(IsInstalled)
    get_target_property(Command Loopwright::loopwright LOCATION)
  else()
    get_target_property(Command Loopwright::loopwright LOOPWRIGHT_COMMAND)
    add_dependencies(${Target} loopwright)
  endif()
  foreach(Language C CXX)
    get_property(Existing TARGET ${Target} PROPERTY ${Language}_COMPILER_LAUNCHER)
    set_property(TARGET ${Target} PROPERTY ${Language}_COMPILER_LAUNCHER
                 ${Command} launch ${Options} ${Existing})
  endforeach()

  # Objects are stale when the options or the command change. Make would notice neither.
  set(Stamp ${Folder}/loopwright/${Target}.options)
  file(CONFIGURE OUTPUT ${Stamp} CONTENT "@Options@\n" @ONLY)
  get_target_property(SourceFolder ${Target} SOURCE_DIR)
  get_property(Sources TARGET ${Target} PROPERTY SOURCES)
  string(GENEX_STRIP "${Sources}" Sources)
  foreach(Source IN LISTS Sources)
    cmake_path(ABSOLUTE_PATH Source BASE_DIRECTORY ${SourceFolder})
    if(EXISTS ${Source})
      set_property(SOURCE ${Source} TARGET_DIRECTORY ${Target} APPEND PROPERTY OBJECT_DEPENDS
                   ${Stamp} ${Command})
    endif()
  endforeach()
endfunction()
