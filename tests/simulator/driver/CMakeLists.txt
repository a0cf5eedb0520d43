if(GTest_FOUND)
  if(TARGET GTest::gtest_main)
    set(gtest_main GTest::gtest_main)
  else()
    set(gtest_main GTest::Main)
  endif()

  add_executable(cudasim_driver_tests
    command_test.cpp diagnostics_test.cpp image_test.cpp missing_features_test.cpp rewrites_test.cpp)
  target_link_libraries(cudasim_driver_tests PRIVATE cudasim_driver ${gtest_main})
  target_compile_options(cudasim_driver_tests PRIVATE -O0)
  target_compile_definitions(cudasim_driver_tests PRIVATE "CUDASIM_DRIVER=\"$<TARGET_FILE:cudasim>\"")
  add_dependencies(cudasim_driver_tests cudasim)

  foreach(suite Command Diagnostics Image Missing)
    string(TOLOWER ${suite} name)
    add_test(NAME cudasim.driver.${name} COMMAND cudasim_driver_tests --gtest_filter=${suite}.*)
  endforeach()
  add_test(NAME cudasim.driver.rewrites
           COMMAND cudasim_driver_tests --gtest_filter=-Command.*:Diagnostics.*:Image.*:Missing.*)
else()
  ladder_add_skipped_test(cudasim.driver "needs libgtest-dev")
endif()

add_test(NAME cudasim.add_program
  COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/add_program_test.sh"
          "${CMAKE_COMMAND}" "${CMAKE_GENERATOR}" "${CMAKE_CXX_COMPILER}"
          "${cudasim_SOURCE_DIR}/driver/add_program.cmake" "$<TARGET_FILE:cudasim>"
          "$<TARGET_FILE:cudasim_runtime>")

add_test(NAME cudasim.other_clangs
         COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/other_clangs.sh" "$<TARGET_FILE:cudasim>")
set_tests_properties(cudasim.other_clangs PROPERTIES SKIP_RETURN_CODE 77)

# Self-checking programs in odd styles. nvcc accepts each of them too.
foreach(name cuda_arch device_variables launches no_includes rewritten shared_variables unions)
  cudasim_add_program(style_${name} programs/${name}.cu)
  set_target_properties(style_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME cudasim.style.${name} COMMAND style_${name})
endforeach()
