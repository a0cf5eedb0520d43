# The build system and `ladder`, driven as users drive them.
if(ladder_backend STREQUAL "gpu")
  # These mostly compile, and take longest, so they start first and run beside the GPU's tests.
  foreach(name every_architecture head_lines other_architectures)
    ladder_add_test(build.${name} FULL COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh")
    set_tests_properties(build.${name} PROPERTIES COST 1000 TIMEOUT 14400)
  endforeach()
  return()
endif()

foreach(name architectures toolchain toolkits cudnn_layouts compile_all commands readme sanitizer_skips)
  ladder_add_test(build.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh")
endforeach()
foreach(name compatibility media_libraries)
  ladder_add_test(build.${name} FULL COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh")
endforeach()

if(TARGET record_results)
  set_target_properties(record_results PROPERTIES EXCLUDE_FROM_ALL OFF)
  ladder_add_test(build.record_results
                  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/record_results.sh" "${bin}/record_results")
else()
  ladder_add_skipped_test(build.record_results "needs nlohmann-json3-dev")
endif()
