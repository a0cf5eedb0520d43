// Conversions give the very bits that a GPU gives.

#include "instruction_digests.cuh"

// clang-format off
// Integers of 8 bits are held in wider registers.
#define FROM_INTEGERS(name, to) \
  FORM1(name ".u8", to, i16) FORM1(name ".s8", to, i32) FORM1(name ".u16", to, i16) \
  FORM1(name ".s16", to, i16) \
  FORM1(name ".u32", to, i32) FORM1(name ".s32", to, i32) FORM1(name ".u64", to, i64) \
  FORM1(name ".s64", to, i64)

__device__ void between_integers(Run& run) {
  FROM_INTEGERS("cvt.u8", i16) FROM_INTEGERS("cvt.s8", i32) FROM_INTEGERS("cvt.u16", i32)
  FROM_INTEGERS("cvt.s16", i64)
  FROM_INTEGERS("cvt.u32", i32) FROM_INTEGERS("cvt.s32", i32) FROM_INTEGERS("cvt.u64", i64)
  FROM_INTEGERS("cvt.s64", i64)
  FORM1("cvt.sat.u8.s32", i32, i32) FORM1("cvt.sat.s8.u16", i16, i16)
  FORM1("cvt.sat.s16.s64", i16, i64)
  FORM1("cvt.sat.u16.u32", i16, i32) FORM1("cvt.sat.u32.s32", i32, i32)
  FORM1("cvt.sat.s32.u32", i32, i32)
  FORM1("cvt.sat.s32.s64", i32, i64) FORM1("cvt.sat.u64.s16", i64, i16)
  FORM1("cvt.sat.s64.u64", i64, i64)
  BINARY("cvt.pack.sat.u16.s32", i32) BINARY("cvt.pack.sat.s16.s32", i32)
  TERNARY("cvt.pack.sat.u8.s32.b32", i32) TERNARY("cvt.pack.sat.s8.s32.b32", i32)
  TERNARY("cvt.pack.sat.u4.s32.b32", i32) TERNARY("cvt.pack.sat.s4.s32.b32", i32)
  TERNARY("cvt.pack.sat.u2.s32.b32", i32) TERNARY("cvt.pack.sat.s2.s32.b32", i32)
}

#define ROUNDED(types, to, from) \
  FORM1("cvt.rn" types, to, from) FORM1("cvt.rz" types, to, from) \
  FORM1("cvt.rm" types, to, from) FORM1("cvt.rp" types, to, from)
#define WHOLE(types, to, from) \
  FORM1("cvt.rni" types, to, from) FORM1("cvt.rzi" types, to, from) \
  FORM1("cvt.rmi" types, to, from) FORM1("cvt.rpi" types, to, from)
#define WITH_INTEGER(type, kind, real) ROUNDED("." #real type, real, kind) \
  WHOLE(type "." #real, kind, real)
#define WITH_INTEGERS(real) \
  WITH_INTEGER(".u16", i16, real) WITH_INTEGER(".s16", i16, real) WITH_INTEGER(".u32", i32, real) \
  WITH_INTEGER(".s32", i32, real) WITH_INTEGER(".u64", i64, real) WITH_INTEGER(".s64", i64, real)
#define WITH_BYTES(real) \
  FORM1("cvt.rn." #real ".u8", real, i16) FORM1("cvt.rn." #real ".s8", real, i16) \
  FORM1("cvt.rzi.u8." #real, i16, real) FORM1("cvt.rni.s8." #real, i32, real)

__device__ void between_integers_and_floats(Run& run) {
  WITH_INTEGERS(f16) WITH_INTEGERS(f32) WITH_INTEGERS(f64) WITH_BYTES(f16) WITH_BYTES(f32)
  WITH_BYTES(f64)
  WHOLE(".ftz.s32.f32", i32, f32) FORM1("cvt.rni.sat.u8.f32", i32, f32)
  FORM1("cvt.rn.sat.f32.s32", f32, i32)
#if __CUDA_ARCH__ >= 900
  WITH_INTEGERS(bf16)
#endif
}

#define TO_FP8(type) \
  FORM2("cvt.rn.satfinite" type ".f32", fp8x2, f32, f32) \
  FORM2("cvt.rn.satfinite.relu" type ".f32", fp8x2, f32, f32) \
  FORM1("cvt.rn.satfinite" type ".f16x2", fp8x2, f16x2) \
  FORM1("cvt.rn.satfinite.relu" type ".f16x2", fp8x2, f16x2) \
  FORM1("cvt.rn.f16x2" type, f16x2, fp8x2) FORM1("cvt.rn.relu.f16x2" type, f16x2, fp8x2)
#define NARROWED(modifiers) \
  FORM1("cvt" modifiers ".f16.f32", f16, f32) FORM1("cvt" modifiers ".bf16.f32", bf16, f32) \
  PAIRED(modifiers)
#define PAIRED(modifiers) \
  FORM2("cvt" modifiers ".f16x2.f32", f16x2, f32, f32) \
  FORM2("cvt" modifiers ".bf16x2.f32", bf16x2, f32, f32)

__device__ void between_floats(Run& run) {
  WHOLE(".f16.f16", f16, f16) WHOLE(".f32.f32", f32, f32) WHOLE(".ftz.f32.f32", f32, f32)
  WHOLE(".f64.f64", f64, f64)
  ROUNDED(".f16.f32", f16, f32) ROUNDED(".f16.f64", f16, f64) ROUNDED(".f32.f64", f32, f64)
  ROUNDED(".ftz.f32.f64", f32, f64)
  FORM1("cvt.f32.f16", f32, f16) FORM1("cvt.f64.f16", f64, f16) FORM1("cvt.f64.f32", f64, f32)
  FORM1("cvt.ftz.f64.f32", f64, f32) FORM1("cvt.rp.ftz.f16.f32", f16, f32)
  UNARY("cvt.ftz.f32.f32", f32)
  UNARY("cvt.sat.f32.f32", f32) UNARY("cvt.sat.f64.f64", f64) FORM1("cvt.rn.sat.f16.f32", f16, f32)
#if __CUDA_ARCH__ >= 800
  FORM1("cvt.rn.bf16.f32", bf16, f32) FORM1("cvt.rz.bf16.f32", bf16, f32)
  FORM1("cvt.f32.bf16", f32, bf16)
  PAIRED(".rn") PAIRED(".rz") NARROWED(".rn.relu") NARROWED(".rz.relu") NARROWED(".rn.satfinite")
  UNARY("cvt.rna.tf32.f32", f32) UNARY("cvt.rna.satfinite.tf32.f32", f32)
#endif
#if __CUDA_ARCH__ >= 890
  TO_FP8(".e4m3x2") TO_FP8(".e5m2x2")
#endif
#if __CUDA_ARCH__ >= 900
  UNARY("cvt.rn.tf32.f32", f32) UNARY("cvt.rz.relu.tf32.f32", f32)
  FORM1("cvt.rm.bf16.f32", bf16, f32) FORM1("cvt.rp.bf16.f32", bf16, f32)
  ROUNDED(".bf16.f64", bf16, f64)
  WHOLE(".bf16.bf16", bf16, bf16) FORM1("cvt.f64.bf16", f64, bf16)
  FORM1("cvt.rn.f16.bf16", f16, bf16) FORM1("cvt.rn.bf16.f16", bf16, f16)
#endif
}  // clang-format on

__global__ void all_forms(Run run) {
  between_integers(run);
  between_integers_and_floats(run);
  between_floats(run);
}

int main(int argc, char** argv) {
  return check_forms(argc, argv, all_forms,
                     {
#include "digests/conversion_instructions.inc"
                     });
}
