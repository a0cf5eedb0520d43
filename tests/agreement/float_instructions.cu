// Instructions on floats give the very bits that a GPU gives, NaNs and subnormals included.

#include "instruction_digests.cuh"

// clang-format off
#define EACH_ROUNDING(form, name, rest, kind) \
  form(name ".rn" rest, kind) form(name ".rz" rest, kind) form(name ".rm" rest, kind) \
  form(name ".rp" rest, kind)
#define ROUNDED(form, name) \
  EACH_ROUNDING(form, name, ".f32", f32) EACH_ROUNDING(form, name, ".ftz.f32", f32) \
  EACH_ROUNDING(form, name, ".f64", f64)
#define SATURATED(form, name) form(name ".rn.sat.f32", f32) form(name ".rz.ftz.sat.f32", f32)
#define UNROUNDED(form, name) form(name ".f32", f32) form(name ".ftz.f32", f32) \
  form(name ".f64", f64)

__device__ void singles_and_doubles(Run& run) {
  ROUNDED(BINARY, "add") ROUNDED(BINARY, "sub") ROUNDED(BINARY, "mul") ROUNDED(TERNARY, "fma")
  ROUNDED(BINARY, "div") ROUNDED(UNARY, "rcp") ROUNDED(UNARY, "sqrt")
  SATURATED(BINARY, "add") SATURATED(BINARY, "sub") SATURATED(BINARY, "mul")
  SATURATED(TERNARY, "fma")
  TERNARY("mad.rn.f32", f32) TERNARY("mad.rz.f64", f64)
  UNROUNDED(BINARY, "add") UNROUNDED(BINARY, "sub") UNROUNDED(BINARY, "mul")
  UNROUNDED(BINARY, "min") UNROUNDED(BINARY, "max") UNROUNDED(UNARY, "abs") UNROUNDED(UNARY, "neg")
  BINARY("copysign.f32", f32) BINARY("copysign.f64", f64)
  PTX1("add.f32 1.5", "add.f32 %0, %1, 1.5;", f32, f32)
  PTX1("mul.f64 0dBFD5555555555555", "mul.f64 %0, %1, 0dBFD5555555555555;", f64, f64)
#if __CUDA_ARCH__ >= 860
  BINARY("min.NaN.f32", f32) BINARY("max.ftz.NaN.f32", f32)
  BINARY("min.xorsign.abs.f32", f32) BINARY("max.NaN.xorsign.abs.f32", f32)
#endif
}

#define HALVES(form, name) form(name ".f16", f16) form(name ".f16x2", f16x2)
#define BFLOATS(form, name) form(name ".bf16", bf16) form(name ".bf16x2", bf16x2)
#define HALF_ARITHMETIC(form, name) \
  HALVES(form, name ".rn") HALVES(form, name ".rn.ftz") HALVES(form, name ".rn.sat") \
  HALVES(form, name ".rn.ftz.sat")
#define EXTREMES(each, modifiers) each(BINARY, "min" modifiers) each(BINARY, "max" modifiers)

__device__ void small_floats(Run& run) {
  HALF_ARITHMETIC(BINARY, "add") HALF_ARITHMETIC(BINARY, "sub") HALF_ARITHMETIC(BINARY, "mul")
  HALF_ARITHMETIC(TERNARY, "fma")
  HALVES(UNARY, "abs") HALVES(UNARY, "abs.ftz") HALVES(UNARY, "neg") HALVES(UNARY, "neg.ftz")
#if __CUDA_ARCH__ >= 860
  HALVES(TERNARY, "fma.rn.relu") HALVES(TERNARY, "fma.rn.ftz.relu")
  BFLOATS(TERNARY, "fma.rn") BFLOATS(TERNARY, "fma.rn.relu") BFLOATS(UNARY, "abs")
  BFLOATS(UNARY, "neg")
  EXTREMES(HALVES, "") EXTREMES(HALVES, ".ftz") EXTREMES(HALVES, ".NaN")
  EXTREMES(HALVES, ".xorsign.abs")
  EXTREMES(BFLOATS, "") EXTREMES(BFLOATS, ".NaN") EXTREMES(BFLOATS, ".NaN.xorsign.abs")
#endif
#if __CUDA_ARCH__ >= 900
  BFLOATS(BINARY, "add.rn") BFLOATS(BINARY, "sub.rn") BFLOATS(BINARY, "mul.rn")
#endif
}

#define RELATION(name) \
  SETP("setp" name ".f32", f32) SETP("setp" name ".ftz.f32", f32) SETP("setp" name ".f64", f64) \
  SETP("setp" name ".f16", f16) BINARY("set" name ".f16x2.f16x2", f16x2)
#define TEST(name) \
  PTX3("testp" name ".f32", WITH_PREDICATES("testp" name ".f32 p, %1;"), i32, f32, f32, i32) \
  PTX3("testp" name ".f64", WITH_PREDICATES("testp" name ".f64 p, %1;"), i32, f64, f64, i32)

// A set from floats to one float is left out: in a kernel like this, CUDA 13.0's ptxas makes it give
// the integer 1 in place of 1.0.
__device__ void comparisons(Run& run) {
  RELATION(".eq") RELATION(".ne") RELATION(".lt") RELATION(".le") RELATION(".gt") RELATION(".ge")
  RELATION(".equ") RELATION(".neu") RELATION(".ltu") RELATION(".leu") RELATION(".gtu")
  RELATION(".geu")
  RELATION(".num") RELATION(".nan")
  SETP_WITH("setp.ltu.and.f32", "p|q, %1, %2, !c", f32)
  SETP_WITH("setp.ge.xor.f64", "p|q, %1, %2, c", f64)
  SETP_WITH("setp.lt.f16x2", "p|q, %1, %2", f16x2)
  SETP_WITH("setp.eq.or.ftz.f16x2", "p|q, %1, %2, c", f16x2)
  BINARY("set.eq.ftz.u32.f32", f32)
  FORM2("set.gtu.s32.f64", i32, f64, f64)
  BINARY("set.ne.u16.f16", f16)
  FORM2("set.lt.u32.f16", i32, f16, f16) BINARY("set.ge.u32.f16x2", f16x2)
  TEST(".finite") TEST(".infinite") TEST(".number") TEST(".notanumber") TEST(".normal")
  TEST(".subnormal")
  FORM3("slct.b32.f32", i32, i32, i32, f32) FORM3("slct.ftz.b64.f32", i64, i64, i64, f32)
#if __CUDA_ARCH__ >= 900
  SETP("setp.lt.bf16", bf16) SETP_WITH("setp.geu.bf16x2", "p|q, %1, %2", bf16x2)
  BINARY("set.gt.bf16x2.bf16x2", bf16x2) BINARY("set.le.u32.bf16x2", bf16x2)
#endif
}  // clang-format on

__global__ void all_forms(Run run) {
  singles_and_doubles(run);
  small_floats(run);
  comparisons(run);
}

int main(int argc, char** argv) {
  return check_forms(argc, argv, all_forms,
                     {
#include "digests/float_instructions.inc"
                     });
}
