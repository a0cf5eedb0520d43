# The program behind start, check, watch, hint, solution, grade and list. It runs no CUDA itself, so
# one copy, in the simulator's tree, serves the GPU too.

find_path(LADDER_CLI11 CLI/CLI.hpp)
find_package(nlohmann_json 3 QUIET)
find_package(LibArchive QUIET)
find_package(Threads REQUIRED)
if(NOT (LADDER_CLI11 AND nlohmann_json_FOUND AND LibArchive_FOUND))
  add_custom_target(runner VERBATIM COMMAND sh -c "echo \"$0\" && false"
                    "The exercises need the packages libcli11-dev, nlohmann-json3-dev and libarchive-dev")
  return()
endif()

# Every learner waits for this build once, and the program itself only waits for others. So it is
# not optimised, and is a few large units, each of which reads one heavy library's headers.
add_library(runner_parts STATIC)
function(runner_add_unit name)
  target_sources(runner_parts PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
endfunction()
runner_add_unit(json catalogue.cpp class/gradescope.cpp)
runner_add_unit(learner learner.cpp machine.cpp process.cpp sheets.cpp terminal.cpp workspace.cpp
                judge/answer.cpp judge/compiling.cpp judge/examining.cpp judge/judge.cpp
                judge/report.cpp judge/tracing.cpp judge/verdict.cpp)
runner_add_unit(class class/archive.cpp class/csv.cpp class/grade.cpp class/gradebook.cpp
                class/names.cpp class/roster.cpp class/submissions.cpp)
set_target_properties(runner_parts PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(runner_parts PUBLIC -O0 -g0)
target_include_directories(runner_parts PUBLIC .. "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(runner_parts PRIVATE nlohmann_json::nlohmann_json LibArchive::LibArchive
                      Threads::Threads)

add_executable(runner main.cpp)
target_include_directories(runner SYSTEM PRIVATE "${LADDER_CLI11}")
target_link_libraries(runner PRIVATE runner_parts)
