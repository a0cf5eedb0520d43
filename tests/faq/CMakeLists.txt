# What docs/faq.md and docs/reference.md show and claim.
set(here "${CMAKE_CURRENT_SOURCE_DIR}")

foreach(name answers card occupancy)
  ladder_add_program(faq_${name} "${here}/${name}.cu" LEAST_SM 75)
  ladder_add_test(faq.${name} GPU ${on_simulator_must_run} COMMAND "${bin}/faq_${name}")
endforeach()

ladder_add_program(faq_errors "${here}/errors.cu" LEAST_SM 75)
ladder_add_test(faq.errors GPU ${on_simulator_must_run}
                COMMAND bash "${here}/errors.sh" "${bin}/faq_errors")

if(ladder_backend STREQUAL "gpu")
  ladder_add_program(faq_messages "${here}/messages.cu")
  if(TARGET ladder::cublas)
    target_compile_definitions(faq_messages PRIVATE LADDER_WITH_CUBLAS)
    target_link_libraries(faq_messages PRIVATE ladder::cublas)
  endif()
  list(GET CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES 0 cuda_headers)
  ladder_add_test(faq.messages MUST_RUN
                  COMMAND bash "${here}/messages.sh" "${bin}/faq_messages" "${cuda_headers}")

  ladder_add_test(faq.host_function MUST_RUN COMMAND bash "${here}/host_function.sh" ${ladder_nvcc})

  ladder_add_test(faq.no_kernel_image FULL GPU
                  COMMAND bash "${here}/no_kernel_image.sh" ${ladder_nvcc})

  find_library(ladder_cudart cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}
               ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
  get_filename_component(cuda_libraries "${ladder_cudart}" DIRECTORY)
  ladder_add_test(faq.several_files FULL GPU COMMAND bash "${here}/several_files.sh"
                  "${bin}/faq_errors" "${cuda_libraries}" ${ladder_nvcc})
endif()
