# CUDA on a CPU: the runtime that simulated programs link, and the driver that builds them.
cmake_minimum_required(VERSION 3.18)
project(cudasim LANGUAGES CXX)

find_package(Threads REQUIRED)
add_library(cudasim_runtime STATIC)

# cudasim_add_unit(NAME GLOB...): one translation unit, which builds several times faster than its
# files would apart, and lets them inline each other. The first glob to match a file gets it.
function(cudasim_add_unit name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  get_target_property(taken cudasim_runtime SOURCES)
  list(REMOVE_ITEM sources ${taken})
  target_sources(cudasim_runtime PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()
cudasim_add_unit(machine ptx/*.cpp machine/*.cpp)
cudasim_add_unit(checkers checkers/*.cpp checkers/races/*.cpp)
cudasim_add_unit(trace checkers/trace/*.cpp isa/announcing.cpp)
cudasim_add_unit(matrices isa/matrix*.cpp isa/wgmma*.cpp isa/sums*.cpp isa/bulk*.cpp isa/tensor*.cpp
                 isa/pieces.cpp isa/reduction.cpp isa/texture*.cpp isa/random.cpp)
cudasim_add_unit(control isa/async_copy.cpp isa/atomics.cpp isa/*barrier*.cpp isa/c_library.cpp
                 isa/control.cpp isa/decoder.cpp isa/groups.cpp isa/memory.cpp isa/moves.cpp isa/warp*.cpp)
cudasim_add_unit(arithmetic isa/*.cpp)
cudasim_add_unit(runtime runtime/*.cpp)
cudasim_add_unit(libraries libraries/*.cpp)
set_target_properties(cudasim_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

target_include_directories(cudasim_runtime PUBLIC include PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(cudasim_runtime PUBLIC Threads::Threads)
target_compile_features(cudasim_runtime PUBLIC cxx_std_17)
target_compile_definitions(cudasim_runtime PRIVATE
  "CUDASIM_SOURCE_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")

# Every instruction of a kernel passes through here, so it is optimised in any build type, and a
# loop over 32 lanes becomes a few of this CPU's vector instructions. Debug information would slow
# down each link, and each search for a line.
target_compile_options(cudasim_runtime PRIVATE -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno
                       -g0 -Wall -Wextra)
option(CUDASIM_PORTABLE "Build a slower simulator that also runs on other machines' CPUs" OFF)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native cudasim_knows_this_cpu)
if(cudasim_knows_this_cpu AND NOT CUDASIM_PORTABLE)
  target_compile_options(cudasim_runtime PRIVATE -march=native)
endif()

add_subdirectory(driver)
