// The driver's functions that make tensor maps.
#include <cstddef>
#include <cstring>
#include <iterator>

#include "isa/tensor_map.h"
#include "runtime/device.h"

namespace cudasim {
namespace {

// In the order of CUtensorMapDataType.
constexpr std::uint8_t tensor_element_sizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

struct TiledTensor {
  CUtensorMapDataType type;
  cuuint32_t rank;
  void* address;
  const cuuint64_t *sizes, *strides;
  const cuuint32_t *box, *steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;

  const char* broken_rule() const;
  TensorMap encode() const;
};

const char* TiledTensor::broken_rule() const {
  if (unsigned(type) >= std::size(tensor_element_sizes) ||
      unsigned(interleave) > CU_TENSOR_MAP_INTERLEAVE_32B ||
      unsigned(swizzle) > CU_TENSOR_MAP_SWIZZLE_128B ||
      unsigned(promotion) > CU_TENSOR_MAP_L2_PROMOTION_L2_256B ||
      unsigned(fill) > CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA) {
    return "each enum must have a value that sm_90 knows";
  }
  if (rank < (interleave ? 3 : 1) || rank > TensorMap::most_dimensions)
    return "the rank must be from 1 (3 if interleaved) to 5";
  if (!sizes || !box || !steps || (rank > 1 && !strides)) return "no array may be null";
  const unsigned alignment = interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
  if (address_of(address) % alignment != 0)
    return "the tensor must start at a multiple of 16 bytes";
  for (cuuint32_t i = 0; i < rank; ++i) {
    if (sizes[i] == 0 || sizes[i] > 1ull << 32) return "each size must be from 1 to 2^32";
    if (i > 0 && (strides[i - 1] % alignment != 0 || strides[i - 1] >> 40)) {
      return "each stride is in bytes, and must be a multiple of 16 below 2^40. Pad the rows";
    }
    if (box[i] == 0 || box[i] > 256) return "each side of the box must be from 1 to 256";
    if (steps[i] == 0 || steps[i] > 8) return "each element stride must be from 1 to 8";
  }
  const unsigned row = box[0] * tensor_element_sizes[type];
  if (!interleave && row % 16 != 0) return "a row of the box must be a multiple of 16 bytes";
  if (!interleave && swizzle && row > 16u << swizzle)
    return "a row of the box must be no wider than its swizzle";
  if (alignment == 32 && swizzle != CU_TENSOR_MAP_SWIZZLE_32B)
    return "an interleave of 32 bytes needs that swizzle too";
  if (fill && type < CU_TENSOR_MAP_DATA_TYPE_FLOAT16) return "only floats can be filled with NaN";
  if (encode().box_bytes() > 228 << 10) return "the box must fit in shared memory";
  return nullptr;
}

TensorMap TiledTensor::encode() const {
  TensorMap map{TensorMap::encoded, address_of(address)};
  for (cuuint32_t i = 0; i < rank; ++i) {
    map.sizes[i] = sizes[i];
    map.strides[i] = i == 0 ? tensor_element_sizes[type] : strides[i - 1];
    map.box[i] = box[i];
    map.steps[i] = steps[i];
  }
  map.rank = rank;
  map.swizzle_width = swizzle ? 16 << swizzle : 0;
  map.fills_with_nan = fill;
  map.is_interleaved = interleave;
  map.type = type;
  return map;
}

// The driver says only that a value is invalid.
CUresult refuse_tensor_map(const char* rule) {
  const Machine::Lock lock(machine());
  machine().findings.remark(Location::of_host_call(),
                            std::string("this tensor map is refused: ") + rule + ".");
  return CUDA_ERROR_INVALID_VALUE;
}

}  // namespace
}  // namespace cudasim

using namespace cudasim;

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* element_strides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  if (machine().architecture < 90) return CUDA_ERROR_NOT_SUPPORTED;
  if (!map) return CUDA_ERROR_INVALID_VALUE;
  const TiledTensor tensor{type,       rank,    address,   sizes, strides, box, element_strides,
                           interleave, swizzle, promotion, fill};
  if (const char* rule = tensor.broken_rule()) return refuse_tensor_map(rule);
  const TensorMap encoded = tensor.encode();
  std::memset(map, 0, sizeof *map);
  std::memcpy(map, &encoded, sizeof encoded);
  return CUDA_SUCCESS;
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  if (machine().architecture < 90) return CUDA_ERROR_NOT_SUPPORTED;
  if (!map || !address) return CUDA_ERROR_INVALID_VALUE;
  if (address_of(address) % 16 != 0)
    return refuse_tensor_map("the tensor must start at a multiple of 16 bytes");
  map->opaque[offsetof(TensorMap, address) / sizeof map->opaque[0]] = address_of(address);
  return CUDA_SUCCESS;
}
