// Integer intrinsics, at the edges where C++ would be undefined.

#include "expect_on_device.cuh"

__global__ void counting(unsigned zero) {
  const unsigned bits = zero + 0x00f0'1400;
  DEVICE_EXPECT(__popc(bits) == 6 && __popcll(~0ull + zero) == 64);
  DEVICE_EXPECT(__clz(bits) == 8 && __clz(zero) == 32 && __clzll(zero) == 64);
  DEVICE_EXPECT(__ffs(bits) == 11 && __ffs(zero) == 0 && __ffsll(zero + (1ll << 40)) == 41);
  DEVICE_EXPECT(__fns(bits, 0, 2) == 12 && __fns(bits, 31, -5) == 12 && __fns(bits, 10, 0) == 10);
  DEVICE_EXPECT(__fns(bits, 0, 7) == 0xffffffff && __fns(bits, 11, 0) == 0xffffffff);
}

__global__ void moving(unsigned zero) {
  const unsigned low = zero + 0x3322'1100, high = zero + 0x7766'5544;
  DEVICE_EXPECT(__brev(low) == 0x0088'44cc && __brevll(zero + 6) == 3ull << 61);
  DEVICE_EXPECT(__byte_perm(low, high, zero + 0x1705) == 0x1177'0055);
  DEVICE_EXPECT(__funnelshift_l(low, high, 8) == 0x6655'4433 &&
                __funnelshift_r(low, high, 8) == 0x4433'2211);
  DEVICE_EXPECT(__funnelshift_l(low, high, zero + 32) == high &&
                __funnelshift_lc(low, high, zero + 40) == low);
  DEVICE_EXPECT(__funnelshift_r(low, high, zero + 32) == low &&
                __funnelshift_rc(low, high, zero + 40) == high);
  DEVICE_EXPECT(__float_as_uint(zero + 1.0f) == 0x3f80'0000 &&
                __int_as_float(zero + 0xc000'0000) == -2);
  DEVICE_EXPECT(__hiloint2double(zero + 0x3ff0'0000, -1) == 1 + 0xffffffff * 0x1p-52);
  DEVICE_EXPECT(__double2hiint(zero + 2.0) == 0x4000'0000);
}

__global__ void arithmetic(int zero) {
  DEVICE_EXPECT(__mulhi(zero - 2, 1 << 30) == -1 && __umulhi(zero + ~0u, ~0u) == ~1u);
  DEVICE_EXPECT(__mul64hi(zero - 4, 1ll << 62) == -1 && __umul64hi(zero + ~0ull, 16) == 15);
  DEVICE_EXPECT(__mul24(zero + 0x01ff'ffff, 3) == -3 && __umul24(zero + 0x0100'0002, 3) == 6);
  DEVICE_EXPECT(__rhadd(zero + INT_MAX, INT_MAX - 1) == INT_MAX && __uhadd(zero + ~0u, ~1u) == ~1u);
  DEVICE_EXPECT(__sad(zero - 3, 4, 10) == 17 && __usad(zero + 3, ~0u, 0) == ~3u);
}

__global__ void simd_in_a_word(unsigned zero) {
  const unsigned a = zero + 0x80'7f'ff'01, b = zero + 0xff'02'01'03;
  DEVICE_EXPECT(__vadd4(a, b) == 0x7f'81'00'04 && __vadd2(a, b) == 0x7f81'0004);
  DEVICE_EXPECT(__vaddus4(a, b) == 0xff'81'ff'04 && __vaddss4(a, b) == 0x80'7f'00'04);
  DEVICE_EXPECT(__vsubus4(a, b) == 0x00'7d'fe'00 && __vabsdiffu4(a, b) == 0x7f'7d'fe'02);
  DEVICE_EXPECT(__vmaxs4(a, b) == 0xff'7f'01'03 && __vminu2(a, b) == 0x807f'0103);
  DEVICE_EXPECT(__vcmpgtu4(a, b) == 0x00'ff'ff'00 && __vsetgts4(a, b) == 0x00'01'00'00);
  DEVICE_EXPECT(__vavgu4(a, b) == 0xc0'41'80'02 && __vavgs4(a, b) == 0xbf'41'00'02);
  DEVICE_EXPECT(__vabs4(a) == 0x80'7f'01'01 && __vabsss4(a) == 0x7f'7f'01'01);
  DEVICE_EXPECT(__vsadu4(a, b) == 0x7f + 0x7d + 0xfe + 2);
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 610
  DEVICE_EXPECT(__dp4a(int(a), int(b), 10) == 128 + 254 - 1 + 3 + 10);
  DEVICE_EXPECT(__dp4a(a, b, 0u) == 128 * 255 + 254 + 255 + 3);
  DEVICE_EXPECT(__dp2a_hi(make_short2(-300, 5), make_char4(9, 9, 2, -1), int(zero)) == -605);
#endif
}

__global__ void dynamic_programming(int zero) {
  DEVICE_EXPECT(__vimax3_s32(zero - 5, -2, -9) == -2 && __vimax3_s32_relu(zero - 5, -2, -9) == 0);
  DEVICE_EXPECT(__viaddmin_s32(zero + 3, -7, 1) == -4 && __viaddmin_u32(zero + 3, ~6u, 1) == 1);
  DEVICE_EXPECT(__viaddmax_s16x2(zero + 0x0001'ffff, 0x0001'0002, 0x8000'0000) == 0x0002'0001);
  DEVICE_EXPECT(__vimin_s16x2_relu(zero + 0xffff'0004, 0x0003'0007) == 4);
  bool high, low;
  DEVICE_EXPECT(__vibmax_u16x2(zero + 0x0005'0001, 0x0005'0002, &high, &low) == 0x0005'0002 &&
                high && !low);
}

__global__ void cache_hints(int2* pair) {
  __stcs(&pair->x, 5);
  __stcg(&pair->y, __ldcg(&pair->x) + 1);
  DEVICE_EXPECT(__ldcv(pair).y == 6);
}

int main() {
  require_gpu();
  expect_on_device(counting, 0);
  expect_on_device(moving, 0);
  expect_on_device(arithmetic, 0);
  expect_on_device(simd_in_a_word, 0);
  expect_on_device(dynamic_programming, 0);
  int2* pair;
  EXPECT_OK(cudaMalloc(&pair, sizeof(int2)));
  expect_on_device(cache_hints, pair);
  EXPECT_OK(cudaFree(pair));
  return exit_status();
}
