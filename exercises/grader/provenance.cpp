#include "provenance.hpp"

#include <algorithm>
#include <cstring>

namespace grader {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// Short runs of elements from all over an array. One that only repeats a value could be anybody's.
std::vector<Contents> samples_of(const Contents& array) {
  constexpr size_t most_samples = 9, most_elements = 12;
  const size_t size = array.element_size, count = array.bytes.size() / size;
  const size_t length = std::min(count, most_elements);
  std::vector<Contents> samples;
  for (size_t i = 0; i < most_samples && count > 0; ++i) {
    const size_t first = (count - length) * i / (most_samples - 1);
    const std::string_view run = array.bytes.substr(first * size, length * size);
    if (length == 1 || run.substr(size) != run.substr(0, run.size() - size)) {
      samples.push_back({run, size, array.is_on_host});
    }
  }
  return samples;
}

template <class Test>
bool holds_for_most_samples(const Contents& array, Test test) {
  const std::vector<Contents> samples = samples_of(array);
  return 2 * size_t(std::count_if(samples.begin(), samples.end(), test)) > samples.size();
}

// Where the sample's last element first lies. They may be spaced out, as a field of structs is.
size_t find_sample(const Contents& sample, std::string_view bytes) {
  constexpr size_t widest_spacing = 8;
  const size_t size = sample.element_size, length = sample.bytes.size() / size;
  const auto lies_at = [&](size_t first, size_t step) {
    if (first + (length - 1) * step + size > bytes.size()) return false;
    for (size_t i = 1; i < length; ++i) {
      if (std::memcmp(&bytes[first + i * step], &sample.bytes[i * size], size) != 0) return false;
    }
    return true;
  };
  const std::string_view head = sample.bytes.substr(0, size);
  for (size_t first = bytes.find(head); first != nowhere; first = bytes.find(head, first + 1)) {
    for (size_t step = size; step <= widest_spacing * size; step += size) {
      if (lies_at(first, step)) return first + (length - 1) * step;
    }
  }
  return nowhere;
}

// All that went one way between host and device, end to end, since an array may go in pieces.
class Crossings {
 public:
  Crossings(const Activity& activity, bool to_device) {
    for (const Activity::Handover& handover : activity.handovers) {
      if (handover.is_to_device == to_device) bytes_ += handover.bytes;
      ends_.push_back(bytes_.size());
    }
  }

  // The number of the handover by which the whole sample had crossed, or `nowhere`.
  size_t when(const Contents& sample) const {
    const size_t at = find_sample(sample, bytes_);
    if (at == nowhere) return nowhere;
    return std::upper_bound(ends_.begin(), ends_.end(), at) - ends_.begin();
  }

 private:
  std::string bytes_;
  std::vector<size_t> ends_;
};

// The host may gather the GPU's results from wherever they lie. Then they have all come down, and
// some of them are values that the host had never sent up.
bool is_gathered(const Contents& sample, const Crossings& up, const Crossings& down) {
  bool has_new_value = false;
  for (size_t at = 0; at < sample.bytes.size(); at += sample.element_size) {
    Contents element = sample;
    element.bytes = sample.bytes.substr(at, sample.element_size);
    const size_t came_down = down.when(element);
    if (came_down == nowhere) return false;
    has_new_value |= came_down < up.when(element);
  }
  return has_new_value;
}

}  // namespace

bool is_made_on_host(const Contents& output, const std::vector<Contents>& inputs,
                     const Activity& activity) {
  if (!activity.has_all_handovers) return false;
  const Crossings up(activity, /*to_device=*/true), down(activity, /*to_device=*/false);

  const auto largest = std::max_element(
      inputs.begin(), inputs.end(),
      [](const Contents& a, const Contents& b) { return a.bytes.size() < b.bytes.size(); });
  const auto came_down = [&](const Contents& sample) { return down.when(sample) != nowhere; };
  if (largest != inputs.end() && !largest->is_on_host &&
      !holds_for_most_samples(*largest, came_down)) {
    return false;
  }

  return holds_for_most_samples(output, [&](const Contents& sample) {
    const size_t went_up = up.when(sample);
    // A maximum or a crop is a part of the input, and crosses whenever that does.
    for (const Contents& input : inputs) {
      if (find_sample(sample, input.bytes) != nowhere) {
        return !input.is_on_host && went_up != nowhere;
      }
    }
    if (went_up != nowhere) return went_up < down.when(sample);
    return output.is_on_host && !came_down(sample) && !is_gathered(sample, up, down);
  });
}

}  // namespace grader
