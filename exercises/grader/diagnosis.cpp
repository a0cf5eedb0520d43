#include "diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace grader {
namespace {

constexpr size_t largest_block = 1024;

// Enough digits for a float, or for any 32-bit integer.
std::string text_of(double value) {
  return format(std::abs(value) < 1e9 ? "%.9g" : "%.10g", value);
}

class Comparison {
 public:
  Comparison(const Observed& observed, const Expected& expected)
      : observed_(observed), expected_(expected), got_(observed.values), wanted_(expected.values) {
    if (!expected.any_order) return;
    const auto nan_last = [](double a, double b) { return std::isnan(b) ? !std::isnan(a) : a < b; };
    std::sort(got_.begin(), got_.end(), nan_last);
    std::sort(wanted_.begin(), wanted_.end(), nan_last);
  }

  std::optional<Mismatch> mismatch() const {
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < count(); ++i) {
      if (!is_right(i) && wrong++ == 0) first = i;
    }
    if (wrong == 0) return std::nullopt;
    return Mismatch{
        observed_.name, describe(first, wrong), {rows(), cols()},          right_corner(),
        exact_causes(), vague_cause(),          expected_.unfinished_cause};
  }

 private:
  size_t count() const { return wanted_.size(); }
  size_t cols() const { return expected_.cols; }
  size_t rows() const { return count() / cols(); }
  bool holds(size_t i, double value) const {
    return ladder::matches(got_[i], value, expected_.tolerance);
  }
  bool is_right(size_t i) const { return holds(i, wanted_[i]); }

  template <class Predicate>
  bool everywhere(Predicate holds_at) const {
    for (size_t i = 0; i < count(); ++i) {
      if (!holds_at(i)) return false;
    }
    return true;
  }

  std::string describe(size_t first, size_t wrong) const {
    const char* name = observed_.name.c_str();
    if (expected_.any_order) {
      return format("`%s` holds other values than it should. Sorted, its value %zu is %s, not %s.",
                    name, first, text_of(got_[first]).c_str(), text_of(wanted_[first]).c_str());
    }
    std::string text = format("%s[%zu]", name, first);
    if (expected_.is_matrix)
      text += format(" (row %zu, column %zu)", first / cols(), first % cols());
    if (observed_.changed[first]) {
      text += " is " + text_of(got_[first]);
    } else {
      text += observed_.was_poisoned ? " still holds its poison" : " is unchanged";
    }
    text += ", but should be " + text_of(wanted_[first]) + ".";
    if (count() > 1) text += format(" Wrong values: %zu of %zu.", wrong, count());
    return text;
  }

  std::optional<Extent> right_corner() const {
    Extent corner;
    for (size_t i = 0; i < count(); ++i) {
      if (!observed_.changed[i]) continue;
      corner.rows = i / cols() + 1;
      corner.cols = std::max(corner.cols, i % cols() + 1);
    }
    const auto is_right_or_outside = [&](size_t i) {
      return i / cols() >= corner.rows || i % cols() >= corner.cols || is_right(i);
    };
    return everywhere(is_right_or_outside) ? std::optional(corner) : std::nullopt;
  }

  std::vector<std::string> exact_causes() const {
    std::vector<std::string> causes;
    for (const Expected::Mistake& mistake : expected_.mistakes) {
      const bool is_new = std::find(causes.begin(), causes.end(), mistake.cause) == causes.end();
      if (is_new && mistake.values.size() == count() &&
          everywhere([&](size_t i) { return holds(i, mistake.values[i]); })) {
        causes.push_back(mistake.cause);
      }
    }
    if (observed_.is_on_host) {
      const auto ends_before = [&](size_t end) {
        return everywhere([&](size_t i) { return i < end || !observed_.changed[i]; });
      };
      const size_t size = observed_.element_size, in_count_bytes = (count() + size - 1) / size;
      if (ends_before(0)) {
        causes.push_back("nothing arrives in `" + observed_.name +
                         "`, on the host. Is the result copied back, and in the right direction?");
      } else if (size > 1 && observed_.changed[in_count_bytes - 1] && ends_before(in_count_bytes)) {
        causes.emplace_back("a size is given in elements. cudaMalloc and cudaMemcpy count bytes.");
      }
    }
    if (expected_.any_order) return causes;
    if (expected_.is_matrix &&
        everywhere([&](size_t i) { return holds(i % cols() * rows() + i / cols(), wanted_[i]); })) {
      causes.emplace_back(
          "the result is transposed. In a row-major matrix, (row, col) is at row * cols + col.");
    }
    const auto is_late = [&](size_t i) { return i == 0 || holds(i, wanted_[i - 1]); };
    const auto is_early = [&](size_t i) { return i == 0 || holds(i - 1, wanted_[i]); };
    if (count() > 8 && (everywhere(is_late) || everywhere(is_early))) {
      causes.emplace_back("an index is off by one: every value is right, but in the next place.");
    }
    return causes;
  }

  std::string vague_cause() const {
    if (!everywhere([&](size_t i) { return !std::isnan(got_[i]); })) {
      return "NaN comes from 0 / 0, from infinity - infinity or infinity / infinity after an "
             "overflow, or from a variable that was never set.";
    }
    if (everywhere([&](size_t i) { return is_right(i) || !observed_.changed[i]; })) {
      return "what is written is right, but some elements are never written. Work out which "
             "thread should reach this one, and whether the launch has that thread.";
    }
    const Tolerance loose{0, 0.005};
    const auto is_close = [&](size_t i) {
      const bool is_whole = wanted_[i] == std::floor(wanted_[i]);
      return is_right(i) || (!is_whole && ladder::matches(got_[i], wanted_[i], loose));
    };
    if (everywhere(is_close)) {
      return "the values are close, so precision is lost somewhere, or a small term is missing.";
    }
    const auto only_first_row_is_right = [&](size_t i) { return is_right(i) == (i < cols()); };
    if (rows() > 1 && everywhere(only_first_row_is_right)) {
      return "only the first row is right, so a row index is multiplied by the wrong length.";
    }
    return "";
  }

  const Observed& observed_;
  const Expected& expected_;
  std::vector<double> got_, wanted_;
};

// Where all that was written is right, how the written part grows tells what the grid lacks.
std::string cause_in_grid(const std::vector<Mismatch>& mismatches) {
  Extent most;
  for (const Mismatch& mismatch : mismatches) {
    if (!mismatch.right_corner) return "";
    most = {std::max(most.rows, mismatch.right_corner->rows),
            std::max(most.cols, mismatch.right_corner->cols)};
  }
  if (most == Extent{}) {
    return "nothing writes to `" + mismatches.front().array +
           "`. Does the kernel store its result, and is it launched, with a shape that is allowed?";
  }
  if (!mismatches.front().unfinished_cause.empty()) return mismatches.front().unfinished_cause;

  const auto everywhere = [&](auto holds) {
    return std::all_of(mismatches.begin(), mismatches.end(), holds);
  };
  const auto stops_at_most = [&](const Mismatch& one) {
    return *one.right_corner ==
           Extent{std::min(one.size.rows, most.rows), std::min(one.size.cols, most.cols)};
  };
  const size_t reach = most.rows * most.cols;
  const Extent largest = mismatches.back().size;
  if (everywhere(stops_at_most) && largest.rows * largest.cols > reach + 1) {
    if (reach == 1) return "only the first element is written. Each thread needs its own index.";
    if (reach <= largest_block) {
      return format(
          "only the first block is right, %zu elements. Launch enough blocks, and build "
          "the index from blockIdx as well as threadIdx.",
          reach);
    }
    return format(
        "only the first %zu elements are written: the grid has stopped growing with the "
        "size. Let it grow, or let each thread go on in a grid-stride loop.",
        reach);
  }
  const auto lacks_under_a_block = [&](const Mismatch& one) {
    const Extent done = *one.right_corner;
    if (one.size.rows == 1) return one.size.cols - done.cols < 4 * largest_block;
    return done == Extent{} || (one.size.rows - done.rows < 64 && one.size.cols - done.cols < 64);
  };
  if (everywhere(lacks_under_a_block)) {
    return "the tail is never written. Integer division rounds down, so a grid needs "
           "(n + block - 1) / block blocks; or a bounds check stops too early.";
  }
  return "the start is right and the rest is never written, so the grid or the copy is too small. "
         "Check its size: rows against columns, and elements against bytes.";
}

}  // namespace

std::optional<Mismatch> find_mismatch(const Observed& observed, const Expected& expected) {
  return Comparison(observed, expected).mismatch();
}

std::string likely_cause(const std::vector<Mismatch>& smallest_first) {
  std::map<std::string, size_t> cases_explained;
  std::string best;
  for (const Mismatch& mismatch : smallest_first) {
    for (const std::string& cause : mismatch.causes) {
      if (++cases_explained[cause] > cases_explained[best]) best = cause;
    }
  }
  if (cases_explained[best] == smallest_first.size()) return best;
  if (std::string cause = cause_in_grid(smallest_first); !cause.empty()) return cause;
  // Tiny cases can fit a mistake by chance.
  if (2 * cases_explained[best] >= smallest_first.size()) return best;
  const Mismatch& first = smallest_first.front();
  const bool is_no_chance = first.size.rows * first.size.cols >= 4 && !first.causes.empty();
  return is_no_chance ? first.causes.front() : first.vague_cause;
}

}  // namespace grader
