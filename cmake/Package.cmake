# `cmake --install` and `cpack`. The course is source that is read, changed and compiled for the
# learner's own GPU, so the package holds the source and nothing needs to be built first.

set(ladder_home share/cuda-ladder)

file(GLOB ladder_pages "${ladder_glob_root}/*.md" "${ladder_glob_root}/*.toml")
install(FILES CMakeLists.txt CMakePresets.json LICENSE colab.ipynb ${ladder_pages}
              .clangd compile_flags.txt .dockerignore Dockerfile
        DESTINATION ${ladder_home})
install(PROGRAMS ladder compile_all.sh DESTINATION ${ladder_home})
install(DIRECTORY .devcontainer cmake data docs exercises simulator tests tools DESTINATION ${ladder_home}
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
# Build lines leave programs beside the lessons, and those leave pictures.
install(DIRECTORY src DESTINATION ${ladder_home}
        FILES_MATCHING REGEX "\\.(cu|cuh|cpp|hpp|h|py|md)$" PATTERN __pycache__ EXCLUDE
        PATTERN ladder-output EXCLUDE)

# The link is relative, so that the package can be unpacked anywhere.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/package-files")
file(CREATE_LINK ../${ladder_home}/ladder "${PROJECT_BINARY_DIR}/package-files/ladder" SYMBOLIC
     RESULT ladder_link_result)  # a file system without links must not stop the lessons building
install(FILES "${PROJECT_BINARY_DIR}/package-files/ladder" DESTINATION bin)

# .installed tells `ladder` to write nothing in its own folder, and which commit this is.
install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])")
install(CODE "set(marker [[${PROJECT_BINARY_DIR}/package-files/.installed]])")
install(CODE [[
  execute_process(COMMAND bash -c "source tools/common.sh && export_commit && echo $LADDER_COMMIT"
                  WORKING_DIRECTORY "${source}" OUTPUT_FILE "${marker}")
]])
install(FILES "${PROJECT_BINARY_DIR}/package-files/.installed" DESTINATION ${ladder_home})

set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)
set(CMAKE_SKIP_PACKAGE_ALL_DEPENDENCY ON)
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME cuda-ladder-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
# CPack's own source package would sweep up the build trees and the learner's answers.
file(REMOVE "${PROJECT_BINARY_DIR}/CPackSourceConfig.cmake")
