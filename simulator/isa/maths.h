// The functions of libdevice, which programs call as __nv_NAME. Each part returns null for a name
// that is not its own.
#pragma once

#include "isa/floats.h"

namespace cudasim::arithmetic {

// Those that are an instruction or two on a GPU: float2int_rn, popc, fadd_rz.
Action serve_intrinsic(std::string_view name, const Call& call);

// Those that read or write memory. The name is without the f that the version for floats ends in.
Action serve_with_pointers(std::string_view name, Type type, const Call& call);

// What C lacks.
double sin_pi(double x);
double cos_pi(double x);
double inverse_erf(double y);
double inverse_erfc(double y);
double scaled_erfc(double x);
double bessel_i(int order, double x);

}  // namespace cudasim::arithmetic
