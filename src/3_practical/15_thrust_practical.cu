// Lesson 15: Thrust
//
// Which words does a text use most? A CPU would fill a hash table. Can sorts, scans and reductions
// do the same job, with hardly a kernel of our own?
//
// Build: nvcc -O3 -arch=native 15_thrust_practical.cu -o thrust_practical

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform.h>
#include <cub/device/device_radix_sort.cuh>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "../common/formats/plain_text.hpp"
#include "../common/lesson.cuh"
#include "15_thrust_practical/sample_text.hpp"
#include "15_thrust_practical/word_characters.hpp"

using ladder::format;

constexpr size_t most_text_bytes = size_t{1} << 30;  // so that an int holds any position

// ---- What a word is: a run of letters and digits, in any script ---------------------------------

// The character that byte i of valid UTF-8 belongs to. Its first byte says how many bytes it has,
// and each of the others is the bits 10 and six bits of the code.
__device__ int code_at(const uint8_t* text, int i) {
  if (text[i] < 0x80) return text[i];
  while ((text[i] & 0xc0) == 0x80) --i;
  const int bytes = text[i] >= 0xf0 ? 4 : text[i] >= 0xe0 ? 3 : 2;
  int code = text[i] & (0x7f >> bytes);
  for (int next = 1; next < bytes; ++next) code = code << 6 | (text[i + next] & 0x3f);
  return code;
}

__host__ __device__ uint8_t lower_case(uint8_t byte) {
  return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

// The only kernel. It turns every word into a C string in place, so from here on a word is just the
// position where it starts. `letters` has one more byte than `text`, to end the last word.
__global__ void keep_letters(const uint8_t* text, int size, const uint8_t* is_in_word,
                             uint8_t* letters) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > size) return;
  letters[i] = i < size && is_in_word[code_at(text, i)] ? lower_case(text[i]) : 0;
}

// ---- The function objects that Thrust's algorithms call on the GPU ------------------------------

struct Tally {
  int first;  // where the word first appears
  int count;
};

struct StartsWord {
  const uint8_t* letters;
  __host__ __device__ bool operator()(int i) const {
    return letters[i] != 0 && (i == 0 || letters[i - 1] == 0);
  }
};

// Negative, zero or positive, as strcmp.
__host__ __device__ int compare_words(const uint8_t* letters, int one, int other) {
  if (one == other) return 0;
  for (; letters[one] != 0 && letters[one] == letters[other]; ++one) ++other;
  return letters[one] - letters[other];
}

struct SpelledBefore {
  const uint8_t* letters;
  __host__ __device__ bool operator()(int one, int other) const {
    return compare_words(letters, one, other) < 0;
  }
};

struct SpelledAlike {
  const uint8_t* letters;
  __host__ __device__ bool operator()(int one, int other) const {
    return compare_words(letters, one, other) == 0;
  }
};

// FNV-1a. It stops at 256 bytes, so that one endless word cannot hold up a whole kernel.
struct HashWord {
  const uint8_t* letters;
  uint64_t mask;
  __host__ __device__ uint64_t operator()(int start) const {
    uint64_t hash = 0xcbf29ce484222325;
    for (int i = start; i < start + 256 && letters[i] != 0; ++i) {
      hash = (hash ^ letters[i]) * 0x100000001b3;
    }
    return hash & mask;
  }
};

// Once words are sorted by hash, any run that holds two spellings has them side by side somewhere.
struct CollidesWithPrevious {
  const uint8_t* letters;
  const uint64_t* hashes;
  const int* starts;
  __host__ __device__ bool operator()(int i) const {
    return i > 0 && hashes[i] == hashes[i - 1] &&
           compare_words(letters, starts[i], starts[i - 1]) != 0;
  }
};

struct TallyOfOne {
  __host__ __device__ Tally operator()(int start) const { return {start, 1}; }
};

struct AddTallies {
  __host__ __device__ Tally operator()(const Tally& a, const Tally& b) const {
    return {a.first < b.first ? a.first : b.first, a.count + b.count};
  }
};

// Ties go to the word that appears first, so there is exactly one right ranking.
struct RanksBefore {
  __host__ __device__ bool operator()(const Tally& a, const Tally& b) const {
    return a.count != b.count ? a.count > b.count : a.first < b.first;
  }
};

struct CountOf {
  __host__ __device__ int operator()(const Tally& tally) const { return tally.count; }
};

// ---- The pipeline: find the words, bring equal ones together, count each run, rank --------------

// Kernels and CUB take plain pointers.
template <class T>
T* raw(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

class WordCounter {
 public:
  explicit WordCounter(const std::vector<uint8_t>& text)
      : text_(text.begin(), text.end()), is_in_word_(word_table()), letters_(text.size() + 1) {}

  // Step 1: with a comparison of our own, Thrust must use a merge sort.
  void count_by_spelling() {
    find_words();
    group_by_spelling();
  }

  // Step 2: with integer keys it picks a radix sort, which never looks at the text.
  void count_by_hash(uint64_t hash_mask) {
    find_words();
    hash_words(hash_mask);
    thrust::sort_by_key(policy(), hashes_.begin(), hashes_.end(), starts_.begin());
    group_by_hash();
  }

  // Step 3: Thrust's sort is CUB's, with a workspace allocated and freed at every call. Calling
  // CUB directly lets us keep it.
  void count_with_cub(uint64_t hash_mask) {
    find_words();
    hash_words(hash_mask);
    sorted_hashes_.resize(words());
    sorted_starts_.resize(words());
    size_t workspace_bytes = 0;
    const auto sort_pairs = [&](void* workspace) {
      CUDA_CHECK(cub::DeviceRadixSort::SortPairs(
          workspace, workspace_bytes, raw(hashes_), raw(sorted_hashes_), raw(starts_),
          raw(sorted_starts_), words(), 0, 64, stream_.get()));
    };
    sort_pairs(nullptr);  // only sets workspace_bytes
    workspace_.resize(workspace_bytes);
    sort_pairs(raw(workspace_));
    hashes_.swap(sorted_hashes_);
    starts_.swap(sorted_starts_);
    group_by_hash();
  }

  // How many of the commonest words make up half of the text.
  int words_covering_half() {
    if (distinct_ == 0) return 0;
    const auto counts = thrust::make_transform_iterator(tallies_.begin(), CountOf{});
    thrust::device_vector<int> covered(distinct_);
    thrust::inclusive_scan(thrust::device, counts, counts + distinct_, covered.begin());
    const int half = ladder::ceil_div(words(), 2);
    return thrust::lower_bound(covered.begin(), covered.end(), half) - covered.begin() + 1;
  }

  // With no policy, the iterators' types say where each side lives: this is one cudaMemcpy.
  std::vector<Tally> ranking() const {
    std::vector<Tally> tallies(distinct_);
    thrust::copy(tallies_.begin(), tallies_.begin() + distinct_, tallies.begin());
    return tallies;
  }

  void poison() {
    tallies_.assign(tallies_.size(), Tally{-1, -1});
    distinct_ = 0;
  }

  int words() const { return starts_.size(); }
  int collisions() const { return collisions_; }

 private:
  // An execution policy says where an algorithm runs: here on the GPU, in our kernel's stream.
  auto policy() const -> decltype(thrust::cuda::par.on(cudaStream_t{})) {
    return thrust::cuda::par.on(stream_.get());
  }

  void find_words() {
    constexpr int block_threads = 256;
    const int size = text_.size();
    keep_letters<<<size / block_threads + 1, block_threads, 0, stream_>>>(
        raw(text_), size, raw(is_in_word_), raw(letters_));
    CUDA_CHECK(cudaGetLastError());

    // A counting iterator is the array 0, 1, 2, ... with no memory behind it.
    const thrust::counting_iterator<int> positions(0);
    const StartsWord starts_word{raw(letters_)};
    starts_.resize(thrust::count_if(policy(), positions, positions + size, starts_word));
    thrust::copy_if(policy(), positions, positions + size, starts_.begin(), starts_word);
  }

  void hash_words(uint64_t mask) {
    hashes_.resize(words());
    thrust::transform(policy(), starts_.begin(), starts_.end(), hashes_.begin(),
                      HashWord{raw(letters_), mask});
  }

  void group_by_spelling() {
    thrust::sort(policy(), starts_.begin(), starts_.end(), SpelledBefore{raw(letters_)});
    tally_and_rank(starts_, SpelledAlike{raw(letters_)});
  }

  // Equal hashes make equal words likely, not certain. Checking is cheap, and one collision sends
  // the text the slow way.
  void group_by_hash() {
    const thrust::counting_iterator<int> indices(0);
    collisions_ = thrust::count_if(policy(), indices, indices + words(),
                                   CollidesWithPrevious{raw(letters_), raw(hashes_), raw(starts_)});
    if (collisions_ > 0) {
      group_by_spelling();
    } else {
      tally_and_rank(hashes_, thrust::equal_to<uint64_t>());
    }
  }

  // reduce_by_key folds each run of equal keys into one value. The transform iterator makes its
  // inputs as they are read, and the discard iterator drops the keys that we have no use for.
  template <class Key, class Equal>
  void tally_and_rank(const thrust::device_vector<Key>& keys, Equal equal) {
    tallies_.resize(words());
    const auto ones = thrust::make_transform_iterator(starts_.begin(), TallyOfOne{});
    const auto ends = thrust::reduce_by_key(policy(), keys.begin(), keys.end(), ones,
                                            thrust::make_discard_iterator(), tallies_.begin(),
                                            equal, AddTallies{});
    distinct_ = ends.second - tallies_.begin();
    thrust::sort(policy(), tallies_.begin(), ends.second, RanksBefore{});
  }

  ladder::Stream stream_;
  thrust::device_vector<uint8_t> text_, is_in_word_, letters_, workspace_;
  thrust::device_vector<int> starts_, sorted_starts_;
  thrust::device_vector<uint64_t> hashes_, sorted_hashes_;
  thrust::device_vector<Tally> tallies_;
  int distinct_ = 0, collisions_ = 0;
};

// ---- The reference: one pass and a hash table ---------------------------------------------------

std::string word_at(const std::vector<uint8_t>& text, int start) {
  std::string word;
  for (std::string_view rest = ladder::as_chars(text).substr(start); !rest.empty();) {
    const auto [code, bytes] = ladder::first_character(rest);
    if (!is_word_character(code)) break;
    for (const char byte : rest.substr(0, bytes)) word += static_cast<char>(lower_case(byte));
    rest.remove_prefix(bytes);
  }
  return word;
}

std::vector<Tally> count_on_cpu(const std::vector<uint8_t>& text) {
  const int size = text.size();
  std::unordered_map<std::string, size_t> tally_of_word;
  std::vector<Tally> tallies;  // in order of first appearance
  for (int i = 0; i < size;) {
    const std::string word = word_at(text, i);
    if (word.empty()) {
      i += ladder::first_character(ladder::as_chars(text).substr(i)).bytes;
      continue;
    }
    const auto [entry, is_new] = tally_of_word.try_emplace(word, tallies.size());
    if (is_new) tallies.push_back({i, 0});
    ++tallies[entry->second].count;
    i += word.size();
  }
  std::stable_sort(tallies.begin(), tallies.end(),
                   [](const Tally& a, const Tally& b) { return a.count > b.count; });
  return tallies;
}

ladder::Verdict compare_rankings(const std::vector<Tally>& got,
                                 const std::vector<Tally>& expected) {
  if (got.size() != expected.size()) {
    return {false, format("got %zu distinct words, expected %zu", got.size(), expected.size())};
  }
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i].first == expected[i].first && got[i].count == expected[i].count) continue;
    return {false, format("rank %zu is the word at byte %d, %d times; expected byte %d, %d times",
                          i + 1, got[i].first, got[i].count, expected[i].first, expected[i].count)};
  }
  return {};
}

// Cuts a long word short, between two UTF-8 characters.
std::string shortened(const std::string& word) {
  size_t length = 40;
  if (word.size() <= length) return word;
  while (length > 0 && ladder::continues_character(word[length])) --length;
  return word.substr(0, length) + format("... (%zu bytes)", word.size());
}

void compare_counters(ladder::Lesson& lesson, const std::vector<uint8_t>& text, size_t top) {
  const std::vector<Tally> expected = count_on_cpu(text);
  WordCounter counter(text);
  ladder::Verdict last_verdict;
  const auto verify = [&] { return last_verdict = compare_rankings(counter.ranking(), expected); };

  auto words = lesson.experiment("word_count", ladder::byte_size(text.size()) + " of text",
                                 ladder::Work::items(text.size(), "bytes"),
                                 {[&] { counter.poison(); }, verify});
  words.clock = ladder::Clock::host;  // Thrust allocates and waits on the host
  constexpr uint64_t all_bits = ~uint64_t{0}, four_bits = 0xf;
  words.step("sort by spelling", [&] { counter.count_by_spelling(); });
  words.step("sort by hash", [&] { counter.count_by_hash(all_bits); });
  const int collisions = counter.collisions();
  words.step("sort by hash, with CUB", [&] { counter.count_with_cub(all_bits); });
  words.step("a 4-bit hash, to force collisions", [&] { counter.count_by_hash(four_bits); });
  lesson.print(format("  neighbours with one hash and two spellings: %d at 64 bits, %d at 4",
                      collisions, counter.collisions()));
  if (!last_verdict.right) return;

  const std::vector<Tally> ranking = counter.ranking();
  lesson.print(format("\n%d words, %zu distinct", counter.words(), ranking.size()));
  for (size_t i = 0; i < std::min(top, ranking.size()); ++i) {
    lesson.print(
        format("  %10d %s", ranking[i].count, shortened(word_at(text, ranking[i].first)).c_str()));
  }

  int commonest = 0;
  for (int covered = 0; covered < counter.words() - covered;)
    covered += expected[commonest++].count;
  const int found = counter.words_covering_half();
  lesson.check(format("the commonest %d make up half of the text", found), found == commonest);
}

void run_lesson(ladder::Lesson& lesson) {
  // At worst every second byte starts a word, which takes a position, a hash, a tally and the
  // sorts' copies of them.
  constexpr double gpu_bytes_per_byte = 32;
  const ladder::Options& options = lesson.options();
  const size_t top = options.integer("--top", 0, INT_MAX);

  std::vector<uint8_t> text;
  if (options.has("--input")) {
    if (options.has("--size")) throw ladder::BadInput("pass --input or --size, not both");
    const std::string utf8 = ladder::read_text(options.text("--input"), most_text_bytes);
    text.assign(utf8.begin(), utf8.end());
    lesson.require_memory(gpu_bytes_per_byte * text.size(), options.text("--input"));
  } else {
    text = sample_text(lesson.size(gpu_bytes_per_byte).count(), /*seed=*/1);
  }
  compare_counters(lesson, text, top);

  const auto count_sample = [](ladder::Lesson& same_lesson, const ladder::Shape& shape) {
    compare_counters(same_lesson, sample_text(shape.count(), /*seed=*/2), /*top=*/0);
  };
  lesson.check_shapes(count_sample, {{0}, {1}, {3}, {256}, {1023}});
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the made-up text's length in bytes", /*quick=*/{1 << 14},
                            /*usual=*/{1 << 25}, /*full=*/{1 << 27}, most_text_bytes};
  const std::vector<ladder::Option> options{
      {"--input", ladder::Option::input_file, "count the words of this file"},
      {"--top", ladder::Option::value, "how many words to list", "10"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
