// The instructions in which a warp works on a matrix that its lanes hold together.
#pragma once

#include "isa/decoder.h"

namespace cudasim {

// d is m by n, and each of its elements sums k products.
struct ProductShape {
  int m, n, k;
};

// Takes a modifier such as .m16n8k16.
ProductShape take_product_shape(Decoder& decoder);

// Whether WMMA has matrices of this shape and type. It also says which GPUs do.
void require_wmma_form(Decoder& decoder, ProductShape shape, Type type, bool is_sum);

Action decode_matrix_move(Decoder& decoder);  // ldmatrix, stmatrix, movmatrix
Action decode_mma(Decoder& decoder);
Action decode_wmma_product(Decoder& decoder);
Action decode_wmma_transfer(Decoder& decoder);

}  // namespace cudasim
