// Copies and fills. Every form is checked and carried out as a three-dimensional one.
#include "runtime/copies.h"

#include <cstring>

#include "cudasim/texture.h"
#include "runtime/allocation.h"
#include "runtime/api_call.h"
#include "runtime/host_memory.h"
#include "runtime/misuse.h"
#include "runtime/registration.h"
#include "runtime/streams.h"
#include "runtime/texture_arrays.h"

namespace cudasim {
namespace {

// One side of a copy: rows of bytes, in slices.
struct Rows {
  Address first;
  std::size_t pitch;
  std::size_t slice_pitch;

  Address at(std::size_t row, std::size_t slice) const {
    return first + row * pitch + slice * slice_pitch;
  }
};

Rows rows_of(const void* pointer, std::size_t pitch) { return {address_of(pointer), pitch, 0}; }

Rows rows_of(const cudaPitchedPtr& memory, cudaPos corner) {
  Rows rows{address_of(memory.ptr) + corner.x, memory.pitch, memory.pitch * memory.ysize};
  rows.first = rows.at(corner.y, corner.z);
  return rows;
}

bool is_empty(cudaExtent extent) { return !extent.width || !extent.height || !extent.depth; }

cudaError_t overrun(const Region& region, Address first, std::size_t size) {
  return misuse(Fault::out_of_bounds, std::to_string(size) + " bytes from byte " +
                                          std::to_string(std::ptrdiff_t(first - region.begin)) +
                                          " on do not fit in " + describe(region) +
                                          ". Give both sizes in bytes: n * sizeof(T).");
}

std::size_t span_of(const Rows& rows, cudaExtent extent) {
  return rows.at(extent.height - 1, extent.depth - 1) - rows.first + extent.width;
}

// The rows must lie within one allocation, or else, if that is allowed, in ordinary host memory.
cudaError_t check_rows(const Rows& rows, cudaExtent extent, bool must_be_on_device,
                       const char* role) {
  using Wide = __uint128_t;
  const Wide wide_span = Wide(extent.height - 1) * rows.pitch +
                         Wide(extent.depth - 1) * rows.slice_pitch + extent.width;
  if (wide_span > UINTPTR_MAX - rows.first) return cudaErrorInvalidValue;
  const auto span = static_cast<std::size_t>(wide_span);
  const auto its = [&](Fault fault, const std::string& flaw) {
    return misuse(fault, std::string("its ") + role + " " + flaw);
  };
  if (const Region* region = machine().memory.find(rows.first)) {
    if (region->freed) {
      return its(Fault::use_after_free, "is " + describe(*region) + ", which has been freed.");
    }
    if (region->space == MemorySpace::symbol && (must_be_on_device || !is_read_only(rows.first))) {
      return its(Fault::host_pointer,
                 "is the host's address for " + describe(*region) +
                     ". Use cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress.");
    }
    return region->contains(rows.first, span) ? cudaSuccess : overrun(*region, rows.first, span);
  }
  constexpr std::size_t page = 4096;
  if (rows.first < page) return its(Fault::out_of_bounds, "is a null pointer. Allocate it first.");
  if (must_be_on_device) {
    return its(Fault::host_pointer,
               "is not device memory. In a copy the destination comes first, and the direction "
               "must match. Pass the pointer from cudaMalloc, without &.");
  }
  if (machine().memory.in_arena(rows.first)) {
    return its(Fault::out_of_bounds, "is in no allocation.");
  }
  return cudaSuccess;
}

Extent slice_of(const Rows& rows, cudaExtent extent, std::size_t slice) {
  return extent_of(bytes_at(rows.at(0, slice)), extent.width, rows.pitch, extent.height);
}

// Whole pages of zeros are handed back, so that clearing a huge array costs no memory.
void fill_bytes(AddressRange range, char byte) {
  constexpr std::size_t piece = 1 << 20;
  const Address begin = round_up(range.begin, piece), end = range.end() / piece * piece;
  if (byte != 0 || begin + 64 * piece > end || !machine().memory.in_arena(range.begin)) {
    std::memset(bytes_at(range.begin), byte, range.size);
    return;
  }
  std::memset(bytes_at(range.begin), 0, begin - range.begin);
  discard_contents({begin, end - begin});
  std::memset(bytes_at(end), 0, range.end() - end);
}

// A graph keeps addresses, which were valid when it was made but may not be when it runs.
bool report_if_freed(const Rows& rows) {
  const Region* region = machine().memory.find(rows.first);
  if (!region || !region->freed) return false;
  machine().findings.report_on_host(Fault::use_after_free, rows.first, [&] {
    return "this graph copies or fills " + describe(*region) +
           ", which has been freed. A graph's memory must outlive its last launch.";
  });
  return true;
}

void move_rows(Task& task, const Rows& to, const Rows& from, cudaExtent extent) {
  if (report_if_freed(to) || report_if_freed(from)) return;
  for (std::size_t slice = 0; slice < extent.depth; ++slice) {
    announce(task, {Transfer::copy, slice_of(to, extent, slice), slice_of(from, extent, slice)});
    for (std::size_t row = 0; row < extent.height; ++row) {
      std::memmove(bytes_at(to.at(row, slice)), bytes_at(from.at(row, slice)), extent.width);
    }
  }
}

enum class Side { device, pinned, pageable };  // managed memory counts as pinned

Side side_of(const Rows& rows) {
  const Region* region = machine().memory.find(rows.first);
  if (!region || region->space == MemorySpace::symbol) return Side::pageable;
  return region->host_may_touch() ? Side::pinned : Side::device;
}

// What a call without "Async" in its name gives in place of a stream.
constexpr std::optional<cudaStream_t> blocking;

cudaError_t copy(Rows to, Rows from, cudaExtent extent, cudaMemcpyKind kind,
                 std::optional<cudaStream_t> given) {
  const Room room = take_noted_room();
  return api_call([&] {
    const cudaStream_t stream = given.value_or(nullptr);
    if (unsigned(kind) > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    if (is_empty(extent)) return check_stream(stream);
    if (extent.width > to.pitch || extent.width > from.pitch) return cudaErrorInvalidPitchValue;
    const bool both = kind == cudaMemcpyDeviceToDevice;
    if (check_rows(to, extent, both || kind == cudaMemcpyHostToDevice, "destination") ||
        check_rows(from, extent, both || kind == cudaMemcpyDeviceToHost, "source")) {
      return cudaErrorInvalidValue;
    }
    // A GPU would make such a copy, and return no error.
    const Side target = side_of(to), source = side_of(from);
    if ((target == Side::pageable &&
         report_if_bad({to.first, span_of(to, extent)}, room.at_destination, "destination")) ||
        (source == Side::pageable &&
         report_if_bad({from.first, span_of(from, extent)}, room.at_source, "source"))) {
      return cudaSuccess;
    }

    // Pageable memory is read before the call returns, which a blocking one does only after its
    // stream.
    const bool is_staged = source == Side::pageable && !is_recorded_for_later(stream);
    if (is_staged && !given) {
      if (const cudaError_t error = cudaStreamSynchronize(stream)) return error;
    }
    std::shared_ptr<std::vector<char>> staged;
    if (is_staged && !machine().tasks.is_idle()) {
      staged = std::make_shared<std::vector<char>>(bytes_at(from.first),
                                                   bytes_at(from.first + span_of(from, extent)));
      from.first = address_of(staged->data());
    }
    Operation operation = instant_operation(
        cudaGraphNodeTypeMemcpy, "memcpy",
        [to, from, extent, staged](Task& task) { move_rows(task, to, from, extent); });
    operation.what = "the copy";
    operation.is_from_pageable_memory = is_staged && !given;
    if (const cudaError_t error = submit(stream, std::move(operation))) return error;

    const bool is_on_host = target != Side::device && source != Side::device &&
                            (target == Side::pageable || source == Side::pageable);
    const bool waits =
        given ? (target == Side::pageable || is_on_host) && !is_recorded_for_later(stream)
              : target != Side::device || source == Side::pinned;
    return waits ? cudaStreamSynchronize(stream) : cudaSuccess;
  });
}

// Repeats the low `value_size` bytes of `value`.
cudaError_t fill(Rows to, unsigned value, cudaExtent extent, std::optional<cudaStream_t> given,
                 std::size_t value_size = 1) {
  return api_call([&] {
    const cudaStream_t stream = given.value_or(nullptr);
    if (is_empty(extent)) return check_stream(stream);
    if (extent.width > to.pitch || check_rows(to, extent, true, "destination"))
      return cudaErrorInvalidValue;
    Operation operation = instant_operation(cudaGraphNodeTypeMemset, "memset", [=](Task& task) {
      if (report_if_freed(to)) return;
      for (std::size_t slice = 0; slice < extent.depth; ++slice) {
        announce(task, {Transfer::write, slice_of(to, extent, slice), {}});
        for (std::size_t row = 0; row < extent.height; ++row) {
          char* bytes = bytes_at(to.at(row, slice));
          fill_bytes({address_of(bytes), extent.width}, char(value));
          for (std::size_t i = 0; value_size > 1 && i < extent.width; i += value_size)
            std::memcpy(bytes + i, &value, value_size);
        }
      }
    });
    operation.what = "the fill";
    if (const cudaError_t error = submit(stream, std::move(operation))) return error;
    // A fill of device memory never makes the host wait.
    return !given && side_of(to) != Side::device ? cudaStreamSynchronize(stream) : cudaSuccess;
  });
}

cudaError_t copy_3d(const cudaMemcpy3DParms* parameters, std::optional<cudaStream_t> stream) {
  return api_call([&] {
    if (!parameters) return cudaErrorInvalidValue;
    const cudaMemcpy3DParms plain = without_arrays(*parameters);
    return copy(rows_of(plain.dstPtr, plain.dstPos), rows_of(plain.srcPtr, plain.srcPos),
                plain.extent, plain.kind, stream);
  });
}

cudaError_t copy_symbol(const void* symbol, std::size_t offset, const void* other, std::size_t size,
                        cudaMemcpyKind kind, cudaMemcpyKind with_host,
                        std::optional<cudaStream_t> stream) {
  return api_call([&] {
    const Region* variable = variable_named_by(symbol);
    if (!variable) {
      misuse(Fault::host_pointer,
             "its symbol is no __device__ or __constant__ variable. Pass the variable's name, "
             "without & or quotes.");
      return cudaErrorInvalidSymbol;
    }
    if (offset > variable->size || size > variable->size - offset)
      return overrun(*variable, variable->begin + offset, size);
    if (kind != with_host && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
      return cudaErrorInvalidMemcpyDirection;
    Rows to = rows_of(variable->data + offset, size), from = rows_of(other, size);
    if (with_host == cudaMemcpyDeviceToHost) std::swap(to, from);
    return copy(to, from, {size, 1, 1}, kind, stream);
  });
}

}  // namespace

Extent extent_of(const void* pointer, std::size_t width, std::size_t pitch, std::size_t rows) {
  Region* region = live_region_at(pointer);
  if (region && region->space == MemorySpace::symbol) region = nullptr;
  const std::size_t offset = region ? address_of(pointer) - region->begin : 0;
  const auto* first = static_cast<const char*>(pointer);
  if (rows == 1 || pitch == width) return {region, offset, width * rows, width * rows, 1, first};
  return {region, offset, width, pitch, rows, first};
}

void announce(Task& task, Transfer transfer) {
  // Rows with no gaps were taken as one, and the two sides of a copy must have the same shape.
  for (auto [flat, other] :
       {std::pair(&transfer.to, &transfer.from), std::pair(&transfer.from, &transfer.to)}) {
    if (transfer.kind == Transfer::copy && flat->rows < other->rows) {
      flat->width = flat->pitch = other->width;
      flat->rows = other->rows;
    }
  }
  machine().tell(&Listener::on_transfer, task, transfer);
}

cudaError_t fill_elements(const cudaMemsetParams& elements, cudaStream_t stream) {
  const std::size_t size = elements.elementSize;
  if ((size != 1 && size != 2 && size != 4) || elements.width > SIZE_MAX / size)
    return cudaErrorInvalidValue;
  const std::size_t width = elements.width * size;
  const Rows rows = rows_of(elements.dst, elements.height > 1 ? elements.pitch : width);
  return fill(rows, elements.value, {width, elements.height, 1}, stream, size);
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return copy(rows_of(to, size), rows_of(from, size), {size, 1, 1}, kind, blocking);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(rows_of(to, size), rows_of(from, size), {size, 1, 1}, kind, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy(rows_of(to, to_pitch), rows_of(from, from_pitch), {width, height, 1}, kind, blocking);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy(rows_of(to, to_pitch), rows_of(from, from_pitch), {width, height, 1}, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return copy_3d(parameters, blocking);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy_3d(parameters, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_symbol(symbol, offset, from, size, kind, cudaMemcpyHostToDevice, blocking);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(symbol, offset, from, size, kind, cudaMemcpyHostToDevice, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_symbol(symbol, offset, to, size, kind, cudaMemcpyDeviceToHost, blocking);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(symbol, offset, to, size, kind, cudaMemcpyDeviceToHost, stream);
}

cudaError_t cudaMemset(void* to, int byte, size_t size) {
  return fill(rows_of(to, size), byte, {size, 1, 1}, blocking);
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t stream) {
  return fill(rows_of(to, size), byte, {size, 1, 1}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return fill(rows_of(to, pitch), byte, {width, height, 1}, blocking);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill(rows_of(to, pitch), byte, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent) {
  return fill(rows_of(to, cudaPos{}), byte, extent, blocking);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent extent, cudaStream_t stream) {
  return fill(rows_of(to, cudaPos{}), byte, extent, stream);
}

extern "C" void cudasim_note_float_fill(double value) {
  const Machine::Lock lock(machine());
  machine().findings.remark(
      Location::of_host_call(),
      "cudaMemset sets every byte, here to " + std::to_string(int(value) & 0xff) +
          ", so it cannot fill an array with a float other than 0. Use a kernel or thrust::fill.");
}
