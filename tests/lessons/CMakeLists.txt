# Every lesson checks itself, so its exit status is a test. NN_*.sh adds tests for lesson NN.

foreach(name IN LISTS ladder_lessons)
  if(${name}_problem)
    ladder_add_skipped_test(lesson.${name} "${name} ${${name}_problem}")
    continue()
  endif()
  string(SUBSTRING ${name} 0 2 number)
  set(quick "")
  set(no_bugs "")
  if(number GREATER 4)
    set(quick --quick)
    set(no_bugs --no-bugs)
    ladder_add_test(options.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/options.sh"
                    "${bin}/${name}")
  elseif(number EQUAL 3)
    set(no_bugs --no-bugs)
  elseif(number EQUAL 4)
    set(quick --size 100003)
  else()
    ladder_add_test(script.${number}_arguments COMMAND bash
                    "${CMAKE_CURRENT_SOURCE_DIR}/no_arguments.sh" "${bin}/${name}")
  endif()
  if(ladder_backend STREQUAL "cpu")
    ladder_add_test(lesson.${name} MUST_RUN COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/every_step.sh"
                    "${bin}/${name}" ${quick})
  else()
    ladder_add_test(lesson.${name} GPU COMMAND "${bin}/${name}" ${quick})
  endif()

  file(GLOB scripts CONFIGURE_DEPENDS ${number}_*.sh)
  foreach(script IN LISTS scripts)
    get_filename_component(what "${script}" NAME_WE)
    ladder_add_test(script.${what} GPU COMMAND bash "${script}" "${bin}/${name}")
  endforeach()

  if(ladder_backend STREQUAL "gpu")
    ladder_add_test(no_gpu.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/no_gpu.sh"
                    "${bin}/${name}")
    ladder_add_test(default_size.${name} FULL GPU COMMAND "${bin}/${name}")
    foreach(tool memcheck racecheck initcheck synccheck)
      ladder_add_test(${tool}.${name} FULL GPU COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/sanitize.sh"
                      ${tool} "${bin}/${name}" ${quick} ${no_bugs})
    endforeach()
    # It takes minutes on the later lessons, so those start first.
    set_tests_properties(racecheck.${name} PROPERTIES COST ${number})
  endif()
endforeach()

if(ladder_backend STREQUAL "cpu")
  ladder_add_program(schedule_test "${CMAKE_CURRENT_SOURCE_DIR}/36_schedule.cu")
  ladder_add_test(script.36_schedule MUST_RUN COMMAND "${bin}/schedule_test")
endif()

# Bugs planted in real lessons show that the simulator and the lessons' own checks notice them.
function(ladder_plant_bug name lesson file edit pattern)
  ladder_add_test(planted.${name} MUST_RUN COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/planted_bug.sh"
                  "${bin}/cudasim" ${lesson} ${file} "${edit}" "${pattern}")
endfunction()

if(ladder_backend STREQUAL "cpu")
  set(add 1_basics/04_vector_add.cu)
  set(transpose 2_advanced/05_shared_memory.cu)
  ladder_plant_bug(bound_off_by_one ${add} ${add} "s/if .i < n. c.i. = a/if (i <= n) c[i] = a/"
                   "04_vector_add.cu:[0-9]+: error: out-of-bounds")
  ladder_plant_bug(barrier_removed ${transpose} ${transpose} "s/__syncthreads..//"
                   "05_shared_memory.cu:[0-9]+: error: race")
  ladder_plant_bug(kernel_emptied ${transpose} ${transpose} "s/if .4 . y < at.width.*/if (false) {/"
                   "swizzled tile [0-9.% ]+ PASS vectorised [-0-9.% ]+ FAIL: index 0 is -?nan")
  set(atomics 2_advanced/06_sync_atomic.cu)
  ladder_plant_bug(order_relaxed ${atomics} ${atomics} "s/order_acq_rel/order_relaxed/"
                   "error: race: in kernel .finish_in_last_block")
  ladder_plant_bug(second_barrier_removed 3_practical/11_matrix_multiply.cu
                   3_practical/11_matrix_multiply/tiles.cuh "/nobody still reads/d"
                   "tiles.cuh:[0-9]+: error: race")
endif()
