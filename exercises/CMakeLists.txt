# For each exercise: its grader, and a recipe that tells tools/judge how to link an answer with it.
# `make exercises` builds every starter and solution, as starter_NAME and solution_NAME.

add_library(grader STATIC grader/array.cpp grader/attempt.cpp grader/backend_${ladder_backend}.cpp
            grader/diagnosis.cpp grader/exam.cpp grader/main.cpp grader/word_rules.cpp)
# Graders are plain C++, so the simulator does not slow their references down with its checks.
add_library(grader_settings INTERFACE)
target_include_directories(grader_settings INTERFACE grader "${PROJECT_SOURCE_DIR}/src")
target_compile_options(grader_settings INTERFACE -O1 -g0)
if(ladder_backend STREQUAL "cpu")
  target_include_directories(grader_settings SYSTEM INTERFACE "${PROJECT_SOURCE_DIR}/simulator/include")
else()
  target_include_directories(grader_settings SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
endif()
target_link_libraries(grader PRIVATE grader_settings)
# Every learner waits for this build once.
set_target_properties(grader PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The first line says where the answer runs. The others are the compiler's command, a word a line.
function(ladder_write_recipe name least_sm flags libraries)
  if(ladder_backend STREQUAL "cpu")
    # These warn of <<<(a, b), c>>> with no dim3, and of a wrong printf.
    set(words "the simulator" "$<TARGET_FILE:cudasim>" -Xcompiler=-Wunused-value,-Wformat)
  else()
    ladder_program_gencode(${least_sm} "${flags}" gencode)
    set(words "the GPU" ${ladder_nvcc} ${gencode} -std=c++17 -O3 --extended-lambda
              -Wno-deprecated-gpu-targets)
  endif()
  # An answer may have a main() of its own, to try things out with.
  list(APPEND words ${flags} -Dmain=main_of_answer ANSWER "$<TARGET_OBJECTS:grader_${name}>"
       "$<TARGET_FILE:grader>")
  foreach(library IN LISTS libraries)
    get_target_property(folders ${library} INTERFACE_INCLUDE_DIRECTORIES)
    get_target_property(files ${library} INTERFACE_LINK_LIBRARIES)
    list(FILTER folders EXCLUDE REGEX "-NOTFOUND$|^/usr/include")
    list(FILTER files EXCLUDE REGEX "-NOTFOUND$")
    list(TRANSFORM folders PREPEND -I)
    list(APPEND words ${folders})
    foreach(file IN LISTS files)
      get_filename_component(folder "${file}" DIRECTORY)
      get_filename_component(file "${file}" NAME)
      list(APPEND words "-L${folder}" -l:${file} -Xlinker "-rpath=${folder}")
    endforeach()
  endforeach()
  string(JOIN "\n" text ${words})
  file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.recipe" CONTENT "${text}\n")
endfunction()

add_custom_target(exercises)
ladder_read_exercises()
set(table "")
foreach(name IN LISTS ladder_exercises)
  ladder_meet_needs(${name})
  string(APPEND table "${name}\t${problem}\n")
  if(problem)
    continue()
  endif()

  add_library(grader_${name} OBJECT "${${name}_folder}/grader.cpp")
  target_link_libraries(grader_${name} PRIVATE grader_settings ${libraries})
  ladder_write_recipe(${name} ${${name}_least_sm} "${flags}" "${libraries}")
  foreach(kind starter solution)
    ladder_add_program(${kind}_${name} "${${name}_folder}/${kind}.cu" LEAST_SM ${${name}_least_sm}
                       FLAGS -O3 ${flags} LIBRARIES ${libraries})
    target_link_libraries(${kind}_${name} PRIVATE grader_${name} grader)
    set_target_properties(${kind}_${name} PROPERTIES EXCLUDE_FROM_ALL ON
                          RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    add_dependencies(exercises ${kind}_${name})
  endforeach()
  # A starter leaves its parameters unused.
  target_compile_options(starter_${name} PRIVATE -w)
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/exercises.txt" "${table}")
