# Each wait, commit, fence, event and barrier of these lessons is removed in turn. See mutate.py.

find_program(LADDER_PYTHON python3)
if(NOT LADDER_PYTHON)
  ladder_add_skipped_test(mutation "the mutation test needs the package python3")
  return()
endif()

set(wrapped cudaDeviceSynchronize cudaStreamSynchronize cudaEventSynchronize cudaEventRecord
            cudaStreamWaitEvent cudaGraphAddKernelNode)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_library(skip_calls OBJECT skip_calls.cpp)
target_link_libraries(skip_calls PUBLIC cudasim_runtime)
target_link_options(skip_calls INTERFACE ${wrapped})
# With lines of its own, it would be named in findings in place of the lesson.
target_compile_options(skip_calls PRIVATE -g0)

set(lessons ${ladder_lessons})
list(FILTER lessons INCLUDE REGEX "^(07|14|20|22|23|28|35)_")
foreach(name IN LISTS lessons)
  if(${name}_problem)
    ladder_add_skipped_test(mutation.${name} "${name} ${${name}_problem}")
    continue()
  endif()

  # The lesson's own object, linked once more.
  get_target_property(object ${name} SOURCES)
  get_target_property(libraries ${name} LINK_LIBRARIES)
  set_source_files_properties(${object} PROPERTIES GENERATED ON)
  add_executable(mutable_${name} ${object})
  add_dependencies(mutable_${name} ${name})
  target_link_libraries(mutable_${name} PRIVATE skip_calls ${libraries})
  set_target_properties(mutable_${name} PROPERTIES LINKER_LANGUAGE CXX)

  set(mutate "${LADDER_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/mutate.py" "${${name}_source}"
             "${bin}/mutable_${name}")
  ladder_add_test(mutation.${name} MUST_RUN COMMAND ${mutate} --sample 10)
  ladder_add_test(every_mutation.${name} FULL MUST_RUN COMMAND ${mutate})
endforeach()
