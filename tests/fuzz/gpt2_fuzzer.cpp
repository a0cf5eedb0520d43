// Any bytes, as a prompt or as one of a model's text files, are read or give BadInput. The first
// byte says which. Run it in the course's folder.
//
// clang++ -std=c++17 -O1 -fsanitize=fuzzer,address,undefined -Isrc THIS_FILE

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iterator>

#include "7_frontier/35_hpc_future/model/gpt2.hpp"

namespace fs = std::filesystem;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const fs::path tiny =
      fs::path(ladder::shipped_file("tiny_gpt2/config.json")).parent_path();
  static const fs::path copy = fs::temp_directory_path() / ladder::format("gpt2_%d", getpid());
  static const ladder::Tokenizer tokenizer(tiny);
  const char* const files[] = {"config.json",
                               "generation_config.json",
                               "vocab.json",
                               "merges.txt",
                               "tokenizer.json",
                               "tokenizer_config.json",
                               "special_tokens_map.json",
                               "added_tokens.json"};
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    if (data[0] < std::size(files)) {
      fs::copy(tiny, copy);
      ladder::write_file(copy / files[data[0]], text);
      const ladder::gpt2::Folder folder(copy);
      ladder::gpt2::check_generation(folder.generation, /*sampling=*/true);
      folder.decode(folder.encode("And thé <p> king"));
    } else if (tokenizer.decode(tokenizer.encode(text)) != text) {
      std::abort();
    }
  } catch (const ladder::BadInput&) {  // NOLINT(bugprone-empty-catch): a refusal is right
  }
  fs::remove_all(copy);
  return 0;
}
