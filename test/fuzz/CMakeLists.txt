add_library(fuzz-support STATIC
  Arrays.cpp Campaign.cpp Check.cpp Choices.cpp Clauses.cpp Expressions.cpp Program.cpp Statements.cpp)
target_link_libraries(fuzz-support PUBLIC test-support)

add_executable(loopwright-fuzz Main.cpp)
target_link_libraries(loopwright-fuzz PRIVATE fuzz-support)

add_executable(test-fuzz FuzzTest.cpp)
target_link_libraries(test-fuzz PRIVATE fuzz-support GTest::gmock_main)
add_test(NAME fuzz COMMAND test-fuzz)
