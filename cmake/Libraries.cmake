# Finds the libraries that lessons name. A missing one is not an error: it leaves out its lessons.

# Makes the target ladder::NAME if the library is there, and otherwise sets NAME_problem to the
# reason and the fix. Either way it adds a line to libraries.txt, for `ladder doctor`.
# An ON_HOST library has nothing to do with the GPU, so the simulator links the real one.
function(ladder_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "IN_TOOLKIT;ON_HOST" "FIX" "HEADERS;LINKS;ROOTS")
  foreach(link IN LISTS arg_LINKS)
    set_property(GLOBAL PROPERTY ladder_library_of_${link} ${name})
  endforeach()
  if(ladder_backend STREQUAL "cpu" AND arg_LINKS AND NOT arg_ON_HOST)
    list(GET arg_HEADERS 0 header)
    if(EXISTS "${PROJECT_SOURCE_DIR}/simulator/include/${header}")
      add_library(ladder::${name} INTERFACE IMPORTED GLOBAL)
    else()
      set(${name}_problem "needs ${name}, which runs only on a GPU" PARENT_SCOPE)
    endif()
    return()
  endif()

  # PATH may lead to another toolkit than the one in use, and the two must not be mixed.
  set(limit "")
  if(arg_IN_TOOLKIT)
    set(limit NO_SYSTEM_ENVIRONMENT_PATH)
  endif()

  # A stub links, but cannot run.
  set(toolkit_folders ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
  list(FILTER toolkit_folders EXCLUDE REGEX "/stubs$")

  set(folders "")
  set(files "")
  foreach(header IN LISTS arg_HEADERS)
    string(MAKE_C_IDENTIFIER "LADDER_INCLUDE_${header}" folder)
    find_path(${folder} ${header} HINTS ${arg_ROOTS} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
              PATH_SUFFIXES include ${name} ${limit})
    list(APPEND folders "${${folder}}")
  endforeach()
  foreach(link IN LISTS arg_LINKS)
    # A pip wheel of cuDNN has the numbered file only.
    find_library(LADDER_LIBRARY_${link} NAMES ${link} lib${link}.so.9 NAMES_PER_DIR
                 HINTS ${arg_ROOTS} ${toolkit_folders} PATH_SUFFIXES lib lib64 ${limit})
    list(APPEND files "${LADDER_LIBRARY_${link}}")
  endforeach()

  if("${folders};${files}" MATCHES "-NOTFOUND" OR name IN_LIST LADDER_WITHOUT)
    set(${name}_problem "needs ${name}: ${arg_FIX}" PARENT_SCOPE)
    file(APPEND "${PROJECT_BINARY_DIR}/libraries.txt" "${name}\tmissing: ${arg_FIX}\n")
  else()
    add_library(ladder::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(ladder::${name} INTERFACE ${folders})
    target_link_libraries(ladder::${name} INTERFACE ${files})
    if(arg_IN_TOOLKIT)
      # CMake trusts the loader to know nvcc's own folders. It does not know those of a conda toolkit.
      get_filename_component(folder "${files}" DIRECTORY)
      target_link_options(ladder::${name} INTERFACE "$<HOST_LINK:LINKER:-rpath=${folder}>")
    elseif(arg_ROOTS)
      # conda's libraries may need conda's newer libstdc++, which the loader finds beside them.
      target_link_options(ladder::${name} INTERFACE "$<HOST_LINK:LINKER:--allow-shlib-undefined>")
    endif()
    list(APPEND files ${folders})
    list(GET files 0 place)
    file(APPEND "${PROJECT_BINARY_DIR}/libraries.txt" "${name}\t${place}\n")
  endif()
endfunction()

# Where `pip install nvidia-cudnn-cu13` puts cuDNN, if Python is there to ask.
function(ladder_cudnn_wheel result)
  set(folder "")
  if(ladder_backend STREQUAL "gpu" AND NOT LADDER_LIBRARY_cudnn)
    execute_process(COMMAND python3 -c "import nvidia.cudnn as c; print(list(c.__path__)[0])"
                    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

set(LADDER_WITHOUT "" CACHE STRING "Libraries to treat as missing, such as cudnn;vulkan")

macro(ladder_find_libraries)
  file(WRITE "${PROJECT_BINARY_DIR}/libraries.txt" "")
  ladder_library(cublas IN_TOOLKIT HEADERS cublas_v2.h LINKS cublas
                 FIX "install the toolkit's libcublas-dev")
  ladder_library(cublaslt IN_TOOLKIT HEADERS cublasLt.h LINKS cublasLt
                 FIX "install the toolkit's libcublas-dev")
  foreach(name cufft curand cusparse)
    ladder_library(${name} IN_TOOLKIT HEADERS ${name}.h LINKS ${name}
                   FIX "install the toolkit's lib${name}-dev")
  endforeach()
  ladder_cudnn_wheel(ladder_wheel)
  string(REGEX MATCH "^[0-9]+" ladder_cuda_major "${CMAKE_CUDA_COMPILER_VERSION}")
  ladder_library(cudnn HEADERS cudnn.h LINKS cudnn
                 ROOTS ${CUDNN_ROOT} $ENV{CUDNN_ROOT} $ENV{CONDA_PREFIX} ${ladder_wheel}
                 FIX "install libcudnn9-dev-cuda-${ladder_cuda_major}, or set CUDNN_ROOT")
  ladder_library(png ON_HOST HEADERS png.h LINKS png FIX "install libpng-dev")
  ladder_library(jpeg ON_HOST HEADERS jpeglib.h LINKS jpeg FIX "install libjpeg-dev")
  ladder_library(sndfile ON_HOST HEADERS sndfile.h LINKS sndfile FIX "install libsndfile1-dev")
  ladder_library(egl HEADERS EGL/egl.h GL/gl.h LINKS EGL OpenGL
                 FIX "install libegl-dev, libgl-dev and libopengl-dev")
  ladder_library(vulkan HEADERS vulkan/vulkan.h LINKS vulkan FIX "install libvulkan-dev")
  ladder_library(json HEADERS nlohmann/json.hpp FIX "install nlohmann-json3-dev")
  ladder_library(nccl HEADERS nccl.h LINKS nccl ROOTS $ENV{NCCL_ROOT} $ENV{CONDA_PREFIX}
                 FIX "install libnccl-dev, or set NCCL_ROOT")
  ladder_library(mpi HEADERS mpi.h LINKS mpi
                 ROOTS $ENV{MPI_HOME} /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi
                 FIX "install libopenmpi-dev, or set MPI_HOME")
endmacro()
