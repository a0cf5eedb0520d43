// Thrust, CUB and libcu++: NVIDIA's own, in one version, kept in the user's cache folder.
#pragma once

#include <string>

namespace cudasim::driver {

// The folder that holds thrust/, cub/ and cuda/, or will once they are fetched.
std::string cccl_folder();

bool has_cccl();

// Several builds may call this at once. Throws Error if it cannot be done.
void fetch_cccl(bool shows_commands);

}  // namespace cudasim::driver
