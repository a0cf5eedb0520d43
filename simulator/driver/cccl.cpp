#include "driver/cccl.h"

#include <filesystem>
#include <iostream>

#include "driver/error.h"
#include "driver/system.h"
#include "driver/text.h"

namespace cudasim::driver {
namespace {

namespace fs = std::filesystem;

// NVIDIA's wheel, under the Apache and BSD licences. Only its headers are used, so the same file
// does for any Python and any processor.
const std::string cccl_version = "3.2.0";
const std::string wheel =
    "cuda-cccl==0.2.1 "
    "--hash=sha256:51e7e9c3f73e4410fe9fa0216798cd23a9c26ad8bdb601c5a1cb9b6cde96d291";
const Arguments wheel_kind = {"--only-binary=:all:", "--python-version=3.11", "--implementation=cp",
                              "--abi=cp311", "--platform=manylinux_2_26_x86_64"};
const std::string headers_in_wheel = "cuda/cccl/headers/include";

Error no_cccl(const std::string& problem) {
  return Error(Status::unsupported,
               "cudasim: this program needs Thrust, CUB or libcu++, but " + problem +
                   ". Without a network, set CUDASIM_CCCL to the include folder of CCCL " +
                   cccl_version + '.');
}

void run_python(const Arguments& arguments, const std::string& job, Workshop& workshop) {
  const Outcome outcome = Process(Arguments{"python3", "-m"} + arguments, workshop).wait();
  if (outcome.succeeded) return;
  std::cerr << outcome.messages;
  throw no_cccl("they could not be " + job);
}

bool has_pip(Workshop& workshop) {
  return is_installed("python3") &&
         Process({"python3", "-c", "import pip"}, workshop).wait().succeeded;
}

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

// The folder appears whole or not at all, by a rename. If two builds fetch at once, the first wins.
void fetch_cccl(bool shows_commands) {
  if (has_cccl()) return;
  const fs::path folder = cccl_folder();
  if (!environment("CUDASIM_CCCL").empty()) {
    throw Error(Status::bad_input, "cudasim: CUDASIM_CCCL is " + folder.string() +
                                       ", which holds no thrust/version.h");
  }
  std::error_code problem;
  fs::create_directories(folder.parent_path(), problem);
  if (problem)
    throw no_cccl(folder.parent_path().string() + " cannot be made: " + problem.message());
  Workshop workshop(shows_commands, folder.parent_path());
  if (!has_pip(workshop))
    throw no_cccl("fetching them needs pip: sudo apt-get install python3-pip");

  std::cerr << "cudasim: fetching Thrust, CUB and libcu++ (5 MB) into " << folder.string() << '\n';
  const std::string download = workshop.new_path(""), unpacked = workshop.new_path("");
  run_python(Arguments{"pip", "download", "--quiet", "--disable-pip-version-check", "--no-input",
                       "--retries=1", "--no-deps", "--require-hashes", "--dest", download,
                       "--requirement", workshop.new_file(".txt", wheel)} +
                 wheel_kind,
             "fetched", workshop);
  run_python({"zipfile", "--extract", fs::directory_iterator(download)->path(), unpacked},
             "unpacked", workshop);
  fs::rename(fs::path(unpacked) / headers_in_wheel, folder, problem);
  if (!has_cccl()) throw no_cccl(folder.string() + " is damaged, and must be removed");
}

}  // namespace cudasim::driver
