add_executable(loopwright-bench EXCLUDE_FROM_ALL Chart.cpp Main.cpp Measure.cpp Suite.cpp Table.cpp)
target_link_libraries(loopwright-bench PRIVATE test-support)
