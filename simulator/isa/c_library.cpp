// The C library of device code, and the checks that the compiler calls.
#include <algorithm>
#include <cstdio>

#include "isa/memory.h"

namespace cudasim {
namespace {

using Arguments = std::vector<std::uint64_t>;

// Reads a printf's arguments, each of which is aligned to its size.
class PrintArguments {
 public:
  PrintArguments(Warp& warp, int lane, Address first) : warp_(warp), lane_(lane), next_(first) {}

  template <class T>
  T take() {
    next_ = round_up(next_, sizeof(T)) + sizeof(T);
    ++taken;
    const std::uint64_t bits = load_for_lane(warp_, lane_, next_ - sizeof(T), sizeof(T));
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  std::string format(std::string conversion) {
    for (std::size_t star; (star = conversion.find('*')) != conversion.npos;) {
      conversion.replace(star, 1, std::to_string(take<int>()));
    }
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(conversion.back()) != letters.npos;
    };
    if (is_one_of("fFeEgGaA") && conversion.find('L') == conversion.npos)
      return print(conversion, take<double>());
    if (is_one_of("diouxXcp")) {
      const bool is_wide = conversion.find_first_of("ljztp") != conversion.npos;
      return is_wide ? print(conversion, take<long long>()) : print(conversion, take<int>());
    }
    if (!is_one_of("s") || conversion.find('l') != conversion.npos)
      return is_one_of("%") ? "%" : conversion;
    const auto text = take<Address>();
    return print(conversion, (text ? load_text(warp_, lane_, text) : "(null)").c_str());
  }

  int taken = 0;

 private:
  template <class T>
  static std::string print(const std::string& conversion, T value) {
    std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
    return text;
  }

  Warp& warp_;
  int lane_;
  Address next_;
};

// A kernel's output waits in a buffer until the host waits for the device, as on a GPU.
std::uint64_t print_formatted(Warp& warp, int lane, const Arguments& given) {
  const std::string format = load_text(warp, lane, given[0]);
  PrintArguments arguments(warp, lane, given[1]);
  std::string& printed = warp.machine().device(warp.block.grid.device()).printed;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end = format[at] == '%'
                                ? format.find_first_not_of("0123456789+-#.* hljztL", at + 1)
                                : format.npos;
    if (end == format.npos) {
      printed += format[at];
    } else {
      printed += arguments.format(format.substr(at, end + 1 - at));
      at = end;
    }
  }
  return arguments.taken;
}

std::uint64_t fail_assertion(Warp& warp, int lane, const Arguments& given) {
  const SourceLine where{load_text(warp, lane, given[1]), int(given[2])};
  std::fflush(stdout);
  std::fprintf(stderr, "%s: %s: Assertion `%s` failed.\n", where.text().c_str(),
               warp.describe(lane).c_str(), load_text(warp, lane, given[0]).c_str());
  throw LaunchFailure{cudaErrorAssert};
}

std::uint64_t allocate_on_heap(Warp& warp, int, const Arguments& given) {
  Machine& machine = warp.machine();
  Device& device = machine.device(warp.block.grid.device());
  const std::size_t size = given[0];
  device.heap_was_used = true;
  if (size == 0 || size > device.heap_size || device.heap_used > device.heap_size - size) return 0;
  Region* region = machine.memory.allocate(size, MemorySpace::device_heap);
  if (!region) warp.unsupported("so many allocations by kernels at once");
  region->device = warp.block.grid.device();
  device.heap_used += size;
  machine.tell(&Listener::on_allocation, *region);
  return region->begin;
}

std::uint64_t free_on_heap(Warp& warp, int lane, const Arguments& given) {
  if (!given[0]) return 0;
  Machine& machine = warp.machine();
  Region* region = machine.memory.find(given[0]);
  const bool from_heap =
      region && region->space == MemorySpace::device_heap && region->begin == given[0];
  if (from_heap && !region->freed) {
    machine.device(region->device).heap_used -= region->size;
    machine.memory.free(*region);
    return 0;
  }
  warp.report(from_heap ? Fault::use_after_free : Fault::out_of_bounds, lane, [=] {
    return std::string(from_heap ? "frees memory that has been freed already."
                                 : "frees a pointer that no kernel's malloc or new returned.") +
           " Free each allocation once, in one thread.";
  });
  return 0;
}

// The compiler's record of the check has a place of 16 bytes, and then the types of the array and
// of the index. A type has 2 bytes of kind, 2 that give an integer's size and sign, and then its
// name.
std::uint64_t note_bad_index(Warp& warp, int lane, const Arguments& given) {
  const auto type_at = [&](int offset) {
    return *reinterpret_cast<const char* const*>(given[0] + offset);
  };
  const int bits = 1 << (type_at(24)[2] >> 1), is_signed = type_at(24)[2] & 1;
  // An unsigned index that has wrapped around is easier to recognise as a negative one.
  const int unused = bits < 64 && (is_signed || bits == 32) ? 64 - bits : 0;
  warp.machine().tell(
      &Listener::on_bad_index,
      BadIndex{warp, lane, std::int64_t(given[1] << unused) >> unused, type_at(16) + 4});
  return 0;
}

std::uint64_t refuse_feature(Warp& warp, int lane, const Arguments& given) {
  warp.unsupported(load_text(warp, lane, given[0]));
}

// memcpy(to, from, bytes, alignment) and memset(to, byte, bytes, alignment), in pieces as wide as a
// compiler would make them.
void move_bytes(Warp& warp, Lanes lanes, const std::vector<Register>& given, bool copies) {
  const AddressOperand to{given[0]}, from{given[1]};
  const auto size = warp.get<std::size_t>(given[2], first_lane(lanes));
  if (const Lanes others = lanes & lanes_where([&](int lane) {
                             return warp.get<std::size_t>(given[2], lane) != size;
                           })) {
    move_bytes(warp, others, given, copies);
    lanes &= ~others;
  }
  Addresses targets = to.in(warp, Space::generic),
            sources = copies ? from.in(warp, Space::generic) : targets;
  const auto promised = std::clamp(warp.get<std::uint32_t>(given[3], first_lane(lanes)), 1u, 16u);
  Address low_bits = size | std::max(promised, 4u);
  for (const int lane : each(promised < 4 ? lanes : 0)) low_bits |= targets[lane] | sources[lane];
  const std::uint32_t width = 1u << __builtin_ctzll(low_bits);

  const auto local_rows = [&](const AddressOperand& operand) -> Row* {
    const auto offset = uniform_local_offset(warp, lanes, operand, Space::generic, size);
    return offset && width >= 4 ? warp.local_rows() + *offset / 4 : nullptr;
  };
  Row *const target_rows = local_rows(to), *const source_rows = copies ? local_rows(from) : nullptr;
  const bool goes_backwards =
      copies && targets[first_lane(lanes)] - sources[first_lane(lanes)] - 1 < size;
  Row words[4];
  for (int lane = 0; lane < warp_size; ++lane)
    words[0][lane] = warp.get<std::uint8_t>(given[1], lane) * 0x01010101u;
  std::fill_n(words + 1, 3, words[0]);

  for (std::size_t done = 0; done < size; done += width) {
    const std::size_t offset = goes_backwards ? size - width - done : done;
    const auto shifted = [=](const Addresses& starts) {
      Addresses addresses = starts;
      for (Address& address : addresses) address += offset;
      return addresses;
    };
    Request reading{Space::generic, width, AccessKind::read};
    reading.may_read_unwritten = offset > 0;
    if (source_rows) {
      std::copy_n(source_rows + offset / 4, width / 4, words);
    } else if (copies) {
      load(warp, lanes, reading, shifted(sources), words);
    }
    for (std::uint32_t row = 0; target_rows && row < width / 4; ++row)
      copy_lanes(target_rows[offset / 4 + row], words[row], lanes);
    if (!target_rows)
      store(warp, lanes, {Space::generic, width, AccessKind::write}, shifted(targets), words);
  }
}

}  // namespace

Action serve_lane_by_lane(const Call& call, std::size_t argument_count, LaneFunction function) {
  Decoder::require(call.arguments.size() == argument_count);
  return action([=](Warp& warp, Lanes lanes) {
    Arguments given(argument_count);
    for (const int lane : each(lanes)) {
      for (std::size_t i = 0; i < argument_count; ++i) {
        const Register argument = call.arguments[i];
        given[i] = argument.bits == 64 ? warp.get<std::uint64_t>(argument, lane)
                                       : warp.get<std::uint32_t>(argument, lane);
      }
      const std::uint64_t result = function(warp, lane, given);
      call.result.bits == 64 ? warp.set(call.result, lane, result)
                             : warp.set(call.result, lane, std::uint32_t(result));
    }
  });
}

Action serve_c_library(std::string_view name, const Call& call) {
  if (name == "vprintf") return serve_lane_by_lane(call, 2, print_formatted);
  if (name == "__assertfail") return serve_lane_by_lane(call, 5, fail_assertion);
  if (name == "malloc") return serve_lane_by_lane(call, 1, allocate_on_heap);
  if (name == "free") return serve_lane_by_lane(call, 1, free_on_heap);
  if (name == "__ubsan_handle_out_of_bounds") return serve_lane_by_lane(call, 2, note_bad_index);
  if (name == "__cudasim_unsupported") return serve_lane_by_lane(call, 1, refuse_feature);
  const bool copies = name == "__cudasim_memcpy";
  if (!copies && name != "__cudasim_memset") return nullptr;
  Decoder::require(call.arguments.size() == 4);
  return action([copies, given = call.arguments](Warp& warp, Lanes lanes) {
    move_bytes(warp, lanes, given, copies);
  });
}

}  // namespace cudasim
