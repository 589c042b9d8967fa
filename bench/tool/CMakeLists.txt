add_executable(bench-tool EXCLUDE_FROM_ALL ToolSpeed.cpp)
target_link_libraries(bench-tool PRIVATE test-support)
