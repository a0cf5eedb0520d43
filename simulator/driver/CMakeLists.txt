# cudasim, the simulator's nvcc: it drives clang.

file(GLOB driver_sources CONFIGURE_DEPENDS *.cpp ir/*.cpp rewrites/*.cpp)
add_executable(cudasim ${driver_sources})
target_compile_features(cudasim PRIVATE cxx_std_17)
target_include_directories(cudasim PRIVATE .. "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(cudasim cudasim_runtime)

# Every learner waits for this build once, and for the driver after every edit. So it is one
# translation unit, which reads the standard headers once, and is optimised in any build type.
set_target_properties(cudasim PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
target_compile_options(cudasim PRIVATE -O1 -Wall -Wextra)

get_filename_component(cudasim_include_folder ../include ABSOLUTE)
set(cudasim_standard_library ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER cudasim_standard_library INCLUDE REGEX "/c\\+\\+(/|$)")
list(JOIN cudasim_standard_library ":" cudasim_standard_library)
configure_file(installation.h.in installation.h.in @ONLY)
file(GENERATE OUTPUT driver/installation.h INPUT "${CMAKE_CURRENT_BINARY_DIR}/installation.h.in")

include(add_program.cmake)
