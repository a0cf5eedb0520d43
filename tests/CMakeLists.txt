# Tests labelled "full" run only under `ladder test --full`. Status 77 counts as skipped.

# Tests take turns on the GPU: one at a time for each 12 GiB of its memory, and eight at most.
execute_process(COMMAND nvidia-smi --query-gpu=memory.total --format=csv,noheader,nounits
                OUTPUT_VARIABLE mebibytes ERROR_QUIET)
set(gpu_slots "")
if(ladder_backend STREQUAL "gpu" AND mebibytes MATCHES "^([0-9]+)")
  math(EXPR gpu_slots "1 + ${CMAKE_MATCH_1} / 12288")
  if(gpu_slots GREATER 8)
    set(gpu_slots 8)
  endif()
  set(CTEST_RESOURCE_SPEC_FILE "${PROJECT_BINARY_DIR}/gpu_slots.json")
  file(WRITE "${CTEST_RESOURCE_SPEC_FILE}" "{\"version\": {\"major\": 1, \"minor\": 0},
    \"local\": [{\"gpus\": [{\"id\": \"0\", \"slots\": ${gpu_slots}}]}]}")
endif()

# A planted fault can leave a GPU unable to draw (see docs/faq.md), so all other tests wait for these.
set(drawing_tests lesson default_size memcheck racecheck initcheck synccheck)
list(TRANSFORM drawing_tests APPEND .21_interop_graphics)
list(APPEND drawing_tests script.21_reset_context)

# ladder_add_test(NAME [FULL] [MUST_RUN] [GPU] COMMAND ...). Each gets a folder of its own to write in.
function(ladder_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FULL;MUST_RUN;GPU" "" "COMMAND")
  set(folder "${PROJECT_BINARY_DIR}/test-output/${name}")
  file(MAKE_DIRECTORY "${folder}")
  add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY "${folder}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT LADDER_BACKEND=${ladder_backend})
  if(NOT arg_MUST_RUN)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
  if(arg_GPU AND gpu_slots)
    set_tests_properties(${name} PROPERTIES RESOURCE_GROUPS gpus:1)
  endif()
  if(ladder_backend STREQUAL "gpu" AND NOT name IN_LIST drawing_tests)
    set_tests_properties(${name} PROPERTIES DEPENDS "${drawing_tests}")
  endif()
  if(arg_FULL)
    set_tests_properties(${name} PROPERTIES LABELS full)
  endif()
endfunction()

function(ladder_add_skipped_test name reason)
  ladder_add_test(${name} COMMAND sh -c "echo \"$0\" && exit 77" "${reason}")
endfunction()

set(bin "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
# What the simulator can build it must also run: a skip there would hide a gap.
set(on_simulator_must_run "")
if(ladder_backend STREQUAL "cpu")
  set(on_simulator_must_run MUST_RUN)
  find_package(GTest QUIET)
  add_subdirectory(mutation)
  add_subdirectory(simulator)
  add_subdirectory(trace)
endif()
add_subdirectory(book)
add_subdirectory(build)
add_subdirectory(exercises)
add_subdirectory(faq)
add_subdirectory(kit)
add_subdirectory(lessons)
add_subdirectory(package)

# The same programs pass on a GPU and on the simulator, so the two agree.
file(GLOB sources CONFIGURE_DEPENDS agreement/*.cu)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  # One that is named after a library calls it.
  string(REPLACE _lt lt library "${name}")
  string(REGEX MATCH "^cu(blaslt|blas|fft|rand|sparse)" library "${library}")
  if(library AND NOT TARGET ladder::${library})
    ladder_add_skipped_test(agreement.${name} "${${library}_problem}")
    continue()
  endif()
  if(ladder_backend STREQUAL "gpu" AND "$ENV{LADDER_QUICK_BUILD}")
    ladder_add_skipped_test(agreement.${name} "is left out of a quick build")
    continue()
  endif()
  list(TRANSFORM library PREPEND ladder::)
  ladder_add_program(agreement_${name} "${source}" LEAST_SM 75 FLAGS -O3 LIBRARIES ${library})
  ladder_add_test(agreement.${name} GPU ${on_simulator_must_run} COMMAND "${bin}/agreement_${name}")
endforeach()
if(ladder_backend STREQUAL "gpu")
  ladder_add_test(agreement.ncu FULL COMMAND bash
                  "${CMAKE_CURRENT_SOURCE_DIR}/agreement/compare_with_ncu.sh"
                  "${bin}/agreement_access_patterns")
  # Other programs on the GPU would disturb its counters.
  set_tests_properties(agreement.ncu PROPERTIES RUN_SERIAL ON)
endif()
