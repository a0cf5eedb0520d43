# The ways in which the course travels: one exported file, a package, a clone, a notebook and a
# container; and what an editor makes of it.
function(ladder_add_package_test name)
  ladder_add_test(package.${name} ${ARGN} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh")
endfunction()

if(ladder_backend STREQUAL "gpu")
  ladder_add_package_test(export_builds FULL)
  set_tests_properties(package.export_builds PROPERTIES COST 1000 TIMEOUT 14400)
else()
  ladder_add_package_test(export)
  ladder_add_package_test(contents)
  ladder_add_package_test(notebook)
  ladder_add_package_test(editor)
  ladder_add_package_test(container FULL)
  ladder_add_package_test(unpacked FULL)
  ladder_add_package_test(clone FULL)
  set_tests_properties(package.container package.unpacked package.clone PROPERTIES TIMEOUT 3600)
endif()
