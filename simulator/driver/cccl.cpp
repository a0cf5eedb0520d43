#include "driver/cccl.h"

#include <filesystem>
#include <iostream>

#include "driver/error.h"
#include "driver/system.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

const std::string cccl_version = "0";

}  // namespace

std::string cccl_folder() {
  if (const std::string chosen = environment("CUDASIM_CCCL"); !chosen.empty()) {
    return (std::filesystem::path(full_path(chosen)) / "").parent_path();
  }
  std::string cache = environment("XDG_CACHE_HOME");
  if (!starts_with(cache, "/")) cache = environment("HOME") + "/.cache";
  return full_path(cache + "/cudasim/cccl-" + cccl_version);
}

bool has_cccl() {
  std::error_code unreadable;
  return std::filesystem::exists(cccl_folder() + "/thrust/version.h", unreadable);
}

void fetch_cccl(bool) { throw Error(Status::unsupported, "cudasim: set CUDASIM_CCCL"); }

}  // namespace cudasim::driver
