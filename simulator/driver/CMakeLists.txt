# cudasim, the simulator's nvcc: it drives clang.

file(GLOB driver_sources CONFIGURE_DEPENDS *.cpp ir/*.cpp rewrites/*.cpp)
list(FILTER driver_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(cudasim_driver STATIC ${driver_sources})
target_compile_features(cudasim_driver PUBLIC cxx_std_17)
target_include_directories(cudasim_driver PUBLIC .. PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# Every learner waits for this build once, and for the driver after every edit. So it is one
# translation unit, which reads the standard headers once, and is optimised in any build type.
set_target_properties(cudasim_driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(cudasim_driver PRIVATE -O1 PUBLIC -Wall -Wextra)

add_executable(cudasim main.cpp)
target_link_libraries(cudasim PRIVATE cudasim_driver)
set_target_properties(cudasim PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
add_dependencies(cudasim cudasim_runtime)

get_filename_component(cudasim_include_folder ../include ABSOLUTE)
set(cudasim_standard_library ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER cudasim_standard_library INCLUDE REGEX "/c\\+\\+(/|$)")
list(JOIN cudasim_standard_library ":" cudasim_standard_library)
configure_file(installation.h.in installation.h.in @ONLY)
file(GENERATE OUTPUT driver/installation.h INPUT "${CMAKE_CURRENT_BINARY_DIR}/installation.h.in")

include(add_program.cmake)
