# Provides loopwright_rewrite(), and the targets Loopwright::loopwright and Loopwright::loopwright-tidy.
include(${CMAKE_CURRENT_LIST_DIR}/LoopwrightTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LoopwrightRewrite.cmake)
