# cudasim_add_program(TARGET SOURCE [EXCLUDE_FROM_ALL] [OPTIONS driver options...])
#
# Builds a CUDA file for the simulator. TARGET is an ordinary executable, so add_test,
# target_link_libraries and RUNTIME_OUTPUT_DIRECTORY work as usual.

# From 3.20 on, CMake rewrites the paths in a depfile to suit the generator.
if(POLICY CMP0116)
  cmake_policy(SET CMP0116 NEW)
endif()

set(CUDASIM_ARCH sm_90 CACHE STRING "The GPU that simulated programs are built for")

function(cudasim_add_program target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg EXCLUDE_FROM_ALL "" OPTIONS)
  get_filename_component(source "${source}" ABSOLUTE)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.cudasim.o")
  set(stubs "${CMAKE_CURRENT_BINARY_DIR}/${target}.stubs.o")

  # CMake links, so libraries go to it and the rest to the driver.
  set(libraries ${arg_OPTIONS})
  list(FILTER libraries INCLUDE REGEX "^-[lL].")
  list(FILTER libraries EXCLUDE REGEX "^-l(cu|nv|nccl|npp|ineinfo)")

  set(rule_target "${object}")
  set(header_dependencies DEPFILE "${object}.d")
  if(CMAKE_VERSION VERSION_LESS 3.20 AND CMAKE_GENERATOR MATCHES Ninja)
    file(RELATIVE_PATH rule_target "${CMAKE_BINARY_DIR}" "${object}")
  elseif(CMAKE_VERSION VERSION_LESS 3.20)
    # Make cannot use a depfile yet, so CMake scans the target's include folders itself.
    set(header_dependencies IMPLICIT_DEPENDS CXX "${source}")
  endif()

  add_custom_command(
    OUTPUT "${object}"
    BYPRODUCTS "${stubs}"
    COMMAND cudasim -c "${source}" -o "${object}" --stubs "${stubs}" --arch "${CUDASIM_ARCH}"
            --depfile "${object}.d" --depfile-target "${rule_target}" ${arg_OPTIONS}
    DEPENDS cudasim "${source}"
    ${header_dependencies}
    COMMENT "Building ${target} for the simulator"
    VERBATIM)

  if(arg_EXCLUDE_FROM_ALL)
    add_executable(${target} EXCLUDE_FROM_ALL "${object}")
  else()
    add_executable(${target} "${object}")
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  # As a plain object, the stubs would be linked first, and hide what the runtime has.
  target_link_libraries(${target} PRIVATE ${libraries} cudasim_runtime "-Xlinker \"${stubs}\"")

  set(include_folders ${arg_OPTIONS})
  list(FILTER include_folders INCLUDE REGEX "^-I.")
  list(TRANSFORM include_folders REPLACE "^-I" "")
  set_property(TARGET ${target} APPEND PROPERTY INCLUDE_DIRECTORIES ${include_folders})
endfunction()
