#include "checkers/unwritten.h"

#include <algorithm>

#include "checkers/bounds.h"

namespace cudasim {
namespace {

// The host writes managed memory in ways that cannot be seen, such as fread. So it starts filled
// with a rare pattern, and counts as unwritten only where that is left. Filling costs memory, so a
// huge allocation goes unchecked.
constexpr std::uint32_t fresh_pattern = 0x7ff5a5c3;  // a NaN, as a float and as half a double
constexpr std::size_t largest_patterned = 256 << 20;

// A bit for each byte. A region without one of these is written all over.
class WrittenBytes {
 public:
  explicit WrittenBytes(std::size_t size)
      : size_(size), bits_(make_zeroed<std::uint8_t>(size / 8 + 8)) {}

  bool is_complete = false;
  std::size_t uploaded = 0;  // by the last copy to its start
  Location uploaded_at;

  // These two take up to 56 bytes. One written byte is enough, since a struct's padding never is.
  bool any(std::size_t offset, std::size_t size) const {
    return window(offset) & mask(offset, size);
  }
  void mark(std::size_t offset, std::size_t size) {
    set_window(offset, window(offset) | mask(offset, size));
  }

  void mark_range(std::size_t offset, std::size_t size) {
    is_complete |= size == size_;
    for (std::size_t done = 0; done < size && !is_complete; done += step)
      mark(offset + done, std::min(step, size - done));
  }

  void copy(std::size_t offset, const WrittenBytes& from, std::size_t from_offset,
            std::size_t size) {
    if (std::exchange(is_complete, false)) std::fill_n(bits_.get(), size_ / 8 + 1, 0xff);
    written_prefix_ = 0;
    for (std::size_t done = 0; done < size; done += step) {
      const std::size_t to = offset + done, source = from_offset + done;
      const std::uint64_t field = mask(to, std::min(step, size - done));
      set_window(to, (window(to) & ~field) | (from.window(source) >> source % 8 << to % 8 & field));
    }
  }

  void forget_all() {
    std::fill_n(bits_.get(), size_ / 8 + 1, 0);
    is_complete = false;
    written_prefix_ = 0;
  }

  // Each byte is looked at only until it is found written, so asking often is cheap.
  void notice_if_complete() {
    while (written_prefix_ + 8 <= size_ && bits_[written_prefix_ / 8] == 0xff) written_prefix_ += 8;
    const std::size_t rest = size_ - written_prefix_;
    is_complete = rest < 8 && bits_[written_prefix_ / 8] + 1 == 1 << rest;
  }

 private:
  static constexpr std::size_t step = 56;

  static std::uint64_t mask(std::size_t offset, std::size_t size) {
    return ((std::uint64_t{1} << size) - 1) << offset % 8;
  }
  std::uint64_t window(std::size_t offset) const {
    std::uint64_t bits;
    std::memcpy(&bits, &bits_[offset / 8], sizeof bits);
    return bits;
  }
  void set_window(std::size_t offset, std::uint64_t bits) {
    std::memcpy(&bits_[offset / 8], &bits, sizeof bits);
  }

  std::size_t size_, written_prefix_ = 0;
  ZeroedArray<std::uint8_t> bits_;
};

WrittenBytes* incomplete_record_of(const Region* region) {
  WrittenBytes* written = region ? region->part_if_made<WrittenBytes>() : nullptr;
  return written && !written->is_complete ? written : nullptr;
}

bool is_unwritten(const Region& region, const WrittenBytes& written, std::size_t offset,
                  std::size_t size) {
  const auto is_fresh = [&](std::size_t byte) {
    return std::memcmp(region.data + byte / 4 * 4, &fresh_pattern, 4) == 0;
  };
  return !written.any(offset, size) && (region.space != MemorySpace::managed ||
                                        (is_fresh(offset) && is_fresh(offset + size - 1)));
}

std::string advice_for(const Region& region, std::size_t offset) {
  if (region.space == MemorySpace::shared) {
    return "Shared memory does not start at zero: have the block write every element that it "
           "reads, also "
           "those past the end of the data, and then call __syncthreads().";
  }
  const WrittenBytes& written = *region.part_if_made<WrittenBytes>();
  if (written.uploaded > 0 && offset >= written.uploaded) {
    return "The copy at " + written.uploaded_at.resolve().text() + " filled only its first " +
           std::to_string(written.uploaded) + " bytes. Give a copy's size in bytes: n * sizeof(T).";
  }
  return "New memory does not start at zero: fill it first, with cudaMemcpy, cudaMemset or a "
         "kernel, and "
         "check that all of it was filled.";
}

}  // namespace

void UnwrittenChecker::on_allocation(Region& region) {
  const bool is_managed = region.space == MemorySpace::managed;
  if (region.space == MemorySpace::pinned || (is_managed && region.size > largest_patterned))
    return;
  region.part<WrittenBytes>(region.size);
  if (is_managed)
    std::fill_n(reinterpret_cast<std::uint32_t*>(region.data), (region.size + 3) / 4,
                fresh_pattern);
}

void UnwrittenChecker::on_block_start(Block& block) {
  for (Region& region : block.shared) region.part<WrittenBytes>(region.size).forget_all();
}

void UnwrittenChecker::on_access(const Access& access) {
  const Request& request = access.request;
  const bool reads =
      (is_read(request.kind) || request.kind == AccessKind::atomic) && !request.may_read_unwritten;
  for (const auto& [region, lanes] : access) {
    WrittenBytes* written = incomplete_record_of(region);
    if (written && reads) written->notice_if_complete();
    if (!written || written->is_complete) continue;
    for (const int lane : each(reads ? lanes : 0)) {
      if (is_unwritten(*region, *written, access.offsets[lane], request.size))
        report(access, *region, lane);
    }
    if (is_read(request.kind)) continue;
    if (access.is_contiguous) {
      written->mark_range(access.offsets[0], std::size_t{warp_size} * request.size);
    } else {
      for (const int lane : each(lanes)) written->mark(access.offsets[lane], request.size);
    }
  }
}

void UnwrittenChecker::report(const Access& access, const Region& region, int lane) {
  // CUB moves whole tiles through shared memory, with the items past the end that nobody set.
  if (region.space == MemorySpace::shared) {
    const auto [entry, is_new] = is_in_cccl_.try_emplace(access.site, false);
    if (is_new) {
      for (const SourceLine& line : machine_.program.lines_at(access.site)) {
        if (!line.is_library) break;
        entry->second |= line.file.find("/cub/") != line.file.npos ||
                         line.file.find("/thrust/") != line.file.npos;
      }
    }
    if (entry->second) return;
  }
  const Request& request = access.request;
  const std::size_t offset = access.offsets[lane];
  access.warp.report(Fault::uninitialized, request.issuer < 0 ? lane : request.issuer, [&] {
    return describe_access(request.kind, request.size, region, std::ptrdiff_t(offset)) +
           ", where nothing has been written. " + advice_for(region, offset);
  });
}

void UnwrittenChecker::on_transfer(Task& task, const Transfer& transfer) {
  const auto& [kind, to, from] = transfer;
  WrittenBytes* target = to.region ? to.region->part_if_made<WrittenBytes>() : nullptr;
  if (!target || (kind != Transfer::copy && kind != Transfer::write)) return;
  // Where the host can write unseen, the record of what is written is incomplete.
  const WrittenBytes* source = incomplete_record_of(from.region);
  if (source && (from.region->host_may_touch() || to.region->host_may_touch())) source = nullptr;
  for (std::size_t row = 0; row < to.rows; ++row) {
    const std::size_t offset = to.offset + row * to.pitch;
    source ? target->copy(offset, *source, from.offset + row * from.pitch, to.width)
           : target->mark_range(offset, to.width);
  }
  if (kind == Transfer::copy && !source && to.offset == 0 && to.rows == 1) {
    target->uploaded = to.width;
    target->uploaded_at = task.where;
  }
}

}  // namespace cudasim
