// A 16-bit float and a pair of them. cuda_fp16.h and cuda_bf16.h each include this, and say which:
//
//   CUDASIM_T, CUDASIM_T2         the two types
//   CUDASIM_RAW, CUDASIM_RAW2     the structs that show their bits
//   CUDASIM_OTHER                 the other 16-bit float
//   CUDASIM_FORMAT                has to_float, and from_rn and its kin
//   CUDASIM_NO_CONVERSIONS        defined if the program has turned the implicit conversions off

struct alignas(2) CUDASIM_RAW {
  unsigned short x;
};

struct alignas(4) CUDASIM_RAW2 {
  unsigned short x, y;
};

struct CUDASIM_OTHER;

// Each conversion is a function of its own, as in CUDA, which is what makes `h * 2.0f` ambiguous.
struct alignas(2) CUDASIM_T {
  CUDASIM_T() = default;
  CUDASIM_HOST_DEVICE constexpr CUDASIM_T(CUDASIM_RAW raw) : __x(raw.x) {}
  CUDASIM_HOST_DEVICE operator CUDASIM_RAW() const { return {__x}; }
  CUDASIM_HOST_DEVICE operator CUDASIM_RAW() const volatile { return {__x}; }
  CUDASIM_HOST_DEVICE CUDASIM_T& operator=(const CUDASIM_RAW& raw) {
    __x = raw.x;
    return *this;
  }
  CUDASIM_HOST_DEVICE void operator=(const CUDASIM_RAW& raw) volatile { __x = raw.x; }

#ifndef CUDASIM_NO_CONVERSIONS
  __host__ __device__ explicit CUDASIM_T(CUDASIM_OTHER other);  // cuda_bf16.h defines it
  CUDASIM_HOST_DEVICE CUDASIM_T(float x) : __x(CUDASIM_FORMAT::from_rn(x)) {}
  CUDASIM_HOST_DEVICE CUDASIM_T(double x) : __x(CUDASIM_FORMAT::from_rn(x)) {}
  CUDASIM_HOST_DEVICE operator float() const { return CUDASIM_FORMAT::to_float(__x); }
  CUDASIM_HOST_DEVICE constexpr operator bool() const { return (__x & 0x7fff) != 0; }

#define CUDASIM_TO(Integer)                                                  \
  CUDASIM_HOST_DEVICE operator Integer() const {                             \
    return cudasim::saturating_cast<Integer>(CUDASIM_FORMAT::to_float(__x)); \
  }
#define CUDASIM_BOTH_WAYS(Integer)         \
  CUDASIM_TO(Integer)                      \
  CUDASIM_HOST_DEVICE CUDASIM_T(Integer x) \
      : __x(CUDASIM_FORMAT::from_rn(cudasim::without_rounding(x))) {}
  CUDASIM_TO(char)
  CUDASIM_TO(signed char)
  CUDASIM_TO(unsigned char)
  CUDASIM_BOTH_WAYS(short)
  CUDASIM_BOTH_WAYS(unsigned short)
  CUDASIM_BOTH_WAYS(int)
  CUDASIM_BOTH_WAYS(unsigned)
  CUDASIM_BOTH_WAYS(long)
  CUDASIM_BOTH_WAYS(unsigned long)
  CUDASIM_BOTH_WAYS(long long)
  CUDASIM_BOTH_WAYS(unsigned long long)
#undef CUDASIM_BOTH_WAYS
#undef CUDASIM_TO

  // CUDA has none for long, so assigning one is ambiguous.
#define CUDASIM_ASSIGN(Number) \
  CUDASIM_HOST_DEVICE CUDASIM_T& operator=(Number x) { return *this = CUDASIM_T(x); }
  CUDASIM_ASSIGN(float)
  CUDASIM_ASSIGN(double)
  CUDASIM_ASSIGN(short)
  CUDASIM_ASSIGN(unsigned short)
  CUDASIM_ASSIGN(int)
  CUDASIM_ASSIGN(unsigned)
  CUDASIM_ASSIGN(long long)
  CUDASIM_ASSIGN(unsigned long long)
#undef CUDASIM_ASSIGN
#endif

 protected:
  unsigned short __x;  // libcu++ knows it by this name
};

struct alignas(4) CUDASIM_T2 {
  CUDASIM_T x, y;

  CUDASIM_T2() = default;
  CUDASIM_HOST_DEVICE constexpr CUDASIM_T2(CUDASIM_T low, CUDASIM_T high) : x(low), y(high) {}
  CUDASIM_HOST_DEVICE CUDASIM_T2(CUDASIM_RAW2 raw) : x(CUDASIM_RAW{raw.x}), y(CUDASIM_RAW{raw.y}) {}
  CUDASIM_HOST_DEVICE operator CUDASIM_RAW2() const {
    return __builtin_bit_cast(CUDASIM_RAW2, *this);
  }
};
