cmake_minimum_required(VERSION 3.20)
project(Filter C)

find_package(Loopwright REQUIRED)

add_executable(filter src/main.c src/filter.c)
target_include_directories(filter PRIVATE include)
target_compile_options(filter PRIVATE -Wall -Wextra -Werror)
loopwright_rewrite(filter STRICT)
