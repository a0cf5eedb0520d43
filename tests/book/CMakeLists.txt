# The book does not depend on the backend, so only one of them tests it.
if(NOT ladder_backend STREQUAL "cpu")
  return()
endif()

find_program(LADDER_PYTHON python3)
if(NOT LADDER_PYTHON)
  ladder_add_skipped_test(book.check "checking the book needs the package python3")
  return()
endif()

set(python "${LADDER_PYTHON}" -B)
ladder_add_test(book.check COMMAND "${PROJECT_SOURCE_DIR}/ladder" book --check)
ladder_add_test(book.drift COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/test_drift.py")
set(with_lessons env "LADDER_PROGRAMS=${bin}" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools")
ladder_add_test(book.stills COMMAND ${with_lessons} ${python} -m book "${PROJECT_SOURCE_DIR}" check-stills)
ladder_add_test(book.build FULL COMMAND ${with_lessons} ${python} "${CMAKE_CURRENT_SOURCE_DIR}/test_build.py")
