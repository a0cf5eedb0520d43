if(GTest_FOUND)
  if(TARGET GTest::gtest_main)
    set(gtest_main GTest::gtest_main)
  else()
    set(gtest_main GTest::Main)
  endif()

  add_executable(cudasim_compiler_tests
    driver_test.cpp host_and_device_test.cpp property_test.cpp translator_test.cpp)
  target_link_libraries(cudasim_compiler_tests PRIVATE cudasim_translator ${gtest_main})
  target_compile_options(cudasim_compiler_tests PRIVATE -O0 -Wall -Wextra)
  target_compile_definitions(cudasim_compiler_tests PRIVATE
                             "CUDASIM_DRIVER=\"$<TARGET_FILE:cudasim>\"")
  add_dependencies(cudasim_compiler_tests cudasim)

  add_test(NAME cudasim.translator COMMAND cudasim_compiler_tests --gtest_filter=-Driver.*)
  add_test(NAME cudasim.driver COMMAND cudasim_compiler_tests --gtest_filter=Driver.*)
else()
  ladder_add_skipped_test(cudasim.compiler "needs libgtest-dev")
endif()

if(TARGET Boost::context)
  set(boost_file "$<TARGET_FILE:Boost::context>")
endif()
add_test(NAME cudasim.add_program
  COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/add_program_test.sh"
          "${CMAKE_COMMAND}" "${CMAKE_GENERATOR}" "${CMAKE_CXX_COMPILER}"
          "${cudasim_SOURCE_DIR}/compiler/add_program.cmake" "$<TARGET_FILE:cudasim>"
          "$<TARGET_FILE:cudasim_runtime>" ${boost_file})

# Self-checking programs in odd styles. nvcc accepts each of them too.
foreach(name cuda_arch device_variables launches no_includes shared_variables)
  cudasim_add_program(style_${name} programs/${name}.cu)
  set_target_properties(style_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME cudasim.style.${name} COMMAND style_${name})
endforeach()
