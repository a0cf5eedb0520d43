add_subdirectory(driver)
add_subdirectory(ptx)

# Each program states in its comments what the simulator must make of it. See run_case.sh.
file(GLOB cases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     findings/*.cu profile/*.cu runtime/*.cu streams/*.cu)
foreach(case IN LISTS cases)
  string(REGEX REPLACE "(.*)/(.*)\\.cu" "cudasim.\\1.\\2" name "${case}")
  add_test(NAME ${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/run_case.sh"
                                "$<TARGET_FILE:cudasim>" "${CMAKE_CURRENT_SOURCE_DIR}/${case}")
endforeach()
