// Recognises the parts of a real CUDA toolkit, which must never be mixed with the simulator's.
#pragma once

#include <string>

namespace cudasim::driver {

// Whether a folder of headers is, or lies inside, a toolkit's.
bool is_toolkit_folder(const std::string& path);

// Whether a header, named as in an #include, comes from NVIDIA.
bool is_toolkit_header(const std::string& name);

// Whether it is one of Thrust's, CUB's or libcu++'s, which together are called CCCL.
bool is_cccl_header(const std::string& name);

// Whether a function, type or constant is named as NVIDIA names its own.
bool is_toolkit_name(const std::string& name);

// Whether a name belongs to a part of CUDA that the simulator may lack.
bool is_advanced_api(const std::string& name);

// Whether a library, named as in -lNAME, comes from NVIDIA.
bool is_toolkit_library(const std::string& name);

// What to write in place of something that old tutorials use and nvcc now refuses; else empty.
std::string successor_of_removed_api(const std::string& name);

}  // namespace cudasim::driver
