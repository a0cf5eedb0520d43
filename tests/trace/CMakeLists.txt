find_program(LADDER_PYTHON python3)
if(NOT LADDER_PYTHON)
  ladder_add_skipped_test(trace.recording "testing the trace needs the package python3")
  return()
endif()

ladder_add_program(trace_programs "${CMAKE_CURRENT_SOURCE_DIR}/programs.cu")
foreach(name recording viewer)
  ladder_add_test(trace.${name} COMMAND env "LADDER_PROGRAMS=${bin}"
                  "${LADDER_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
endforeach()
