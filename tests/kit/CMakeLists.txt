# Small lessons with known flaws show that the kit notices them, under nvcc and the simulator.
ladder_add_program(flawed_lesson "${CMAKE_CURRENT_SOURCE_DIR}/flawed_lesson.cu")
ladder_add_test(kit.flawed_lesson GPU ${on_simulator_must_run}
                COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/flawed_lesson.sh" "${bin}/flawed_lesson")

if(ladder_backend STREQUAL "cpu")
  ladder_add_program(counted_lesson "${CMAKE_CURRENT_SOURCE_DIR}/counted_lesson.cu")
  ladder_add_test(kit.counted_lesson MUST_RUN COMMAND bash
                  "${CMAKE_CURRENT_SOURCE_DIR}/counted_lesson.sh" "${bin}/counted_lesson")
endif()

# Real lessons meet made-up GPUs. That takes nvcc, since the simulator always runs the quick size.
# Lesson 28 stands for what they need: cuBLAS and sm_75.
if(ladder_backend STREQUAL "gpu" AND TARGET 28_async_copy_pipeline AND TARGET 12_profiling_debug)
  set(mock "--pre-include=${CMAKE_CURRENT_SOURCE_DIR}/mocked_gpu.cuh")
  foreach(name 04_vector_add 11_matrix_multiply 12_profiling_debug)
    ladder_meet_needs(${name})
    ladder_add_program(mocked_${name} "${${name}_source}" FLAGS "${mock}" LIBRARIES ${libraries})
  endforeach()
  ladder_add_program(mocked_needs_wgmma "${CMAKE_CURRENT_SOURCE_DIR}/needs_wgmma.cu"
                     LEAST_SM 75 FLAGS "${mock}")
  ladder_add_test(kit.mocked_gpu MUST_RUN
                  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/mocked_gpu.sh" "${bin}")
endif()

# The host logic needs no CUDA, so it is built once, beside the simulator.
if(NOT ladder_backend STREQUAL "cpu")
  return()
elseif(NOT GTest_FOUND OR png_problem OR jpeg_problem OR json_problem)
  ladder_add_skipped_test(kit.unit
                          "needs libgtest-dev, libpng-dev, libjpeg-dev and nlohmann-json3-dev")
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  if(name STREQUAL "sound_test" AND sndfile_problem)
    ladder_add_skipped_test(kit.${name} "${sndfile_problem}")
    continue()
  endif()
  add_executable(kit_${name} "${source}")
  target_include_directories(kit_${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(kit_${name} PRIVATE GTest::GTest GTest::Main ladder::json)
  ladder_add_test(kit.${name} COMMAND kit_${name})
endforeach()
# The tests make their own PNG files, with libpng's zlib.
target_link_libraries(kit_image_test PRIVATE ladder::png ladder::jpeg z)
if(TARGET kit_sound_test)
  target_compile_definitions(kit_sound_test PRIVATE LADDER_WITH_SNDFILE)
  target_link_libraries(kit_sound_test PRIVATE ladder::sndfile)
endif()
