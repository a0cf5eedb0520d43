# cudasim, the simulator's nvcc: a translator from CUDA to C++, and the driver around it.

add_library(cudasim_translator STATIC
  code.cpp definitions.cpp device_variables.cpp edits.cpp host_and_device.cpp kernels.cpp
  launches.cpp shared_variables.cpp syntax.cpp tokenizer.cpp translator.cpp
  unchecked_calls.cpp)
target_include_directories(cudasim_translator PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_features(cudasim_translator PUBLIC cxx_std_17)

add_executable(cudasim
  build.cpp host_compiler.cpp main.cpp missing_features.cpp options.cpp system.cpp toolkit.cpp)
target_link_libraries(cudasim PRIVATE cudasim_translator)
target_include_directories(cudasim PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_target_properties(cudasim PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
add_dependencies(cudasim cudasim_runtime)

# Every learner waits for this build once, and for the driver after every edit. So each target is
# one translation unit, which reads the standard headers once, and is optimised in any build type.
foreach(target cudasim_translator cudasim)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE -O1 -Wall -Wextra)
endforeach()

get_filename_component(cudasim_include_folder ../include ABSOLUTE)
set(cudasim_link_arguments "$<TARGET_FILE:cudasim_runtime>" -pthread -ldl)
if(TARGET Boost::context)
  list(APPEND cudasim_link_arguments "$<TARGET_FILE:Boost::context>"
       "-Wl$<COMMA>-rpath$<COMMA>$<TARGET_FILE_DIR:Boost::context>")
endif()
set(cudasim_next_literal ")cmake\", R\"cmake(")
configure_file(installation.h.in installation.h.in @ONLY)
file(GENERATE OUTPUT installation.h INPUT "${CMAKE_CURRENT_BINARY_DIR}/installation.h.in")

include(add_program.cmake)
