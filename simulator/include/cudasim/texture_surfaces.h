// surf2Dread, surf2Dwrite and their kin. Their x is in bytes.
#pragma once

#include "texture.h"

namespace cudasim {

// The registers that hold a T: one of 16 bits, or up to four of 32.
template <class T>
union SurfaceWords {
  static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "a surface moves 1, 2, 4, 8 or 16 bytes at a time");
  unsigned words[4];
  unsigned short half;
  T value;
};

// The first two are numbers, which are pasted into the opcode.
#define CUDASIM_SURFACE_PLACE \
  "n"(dimensions), "n"(8 * sizeof(T)), "l"(surface), "r"(a), "r"(b), "r"(c), "r"(0)

#define CUDASIM_SULD(layers, mode)                                                                \
  if constexpr (sizeof(T) < 4) {                                                                  \
    asm volatile("suld.b." layers "%1d.b%2" mode " {%0}, [%3, {%4, %5, %6, %7}];"                 \
                 : "=h"(data.half)                                                                \
                 : CUDASIM_SURFACE_PLACE);                                                        \
  } else if constexpr (sizeof(T) == 4) {                                                          \
    asm volatile("suld.b." layers "%1d.b32" mode " {%0}, [%3, {%4, %5, %6, %7}];"                 \
                 : "=r"(data.words[0])                                                            \
                 : CUDASIM_SURFACE_PLACE);                                                        \
  } else if constexpr (sizeof(T) == 8) {                                                          \
    asm volatile("suld.b." layers "%2d.v2.b32" mode " {%0, %1}, [%4, {%5, %6, %7, %8}];"          \
                 : "=r"(data.words[0]), "=r"(data.words[1])                                       \
                 : CUDASIM_SURFACE_PLACE);                                                        \
  } else {                                                                                        \
    asm volatile("suld.b." layers "%4d.v4.b32" mode " {%0, %1, %2, %3}, [%6, {%7, %8, %9, %10}];" \
                 : "=r"(data.words[0]), "=r"(data.words[1]), "=r"(data.words[2]),                 \
                   "=r"(data.words[3])                                                            \
                 : CUDASIM_SURFACE_PLACE);                                                        \
  }

#define CUDASIM_SUST_AS(layers, type, mode, values, ...)                           \
  asm volatile("sust.b." layers "%0d" type mode " [%2, {%3, %4, %5, %6}], " values \
               ";" ::CUDASIM_SURFACE_PLACE,                                        \
               __VA_ARGS__)
#define CUDASIM_SUST(layers, mode)                                                                \
  if constexpr (sizeof(T) < 4) {                                                                  \
    CUDASIM_SUST_AS(layers, ".b%1", mode, "{%7}", "h"(data.half));                                \
  } else if constexpr (sizeof(T) == 4) {                                                          \
    CUDASIM_SUST_AS(layers, ".b32", mode, "{%7}", "r"(data.words[0]));                            \
  } else if constexpr (sizeof(T) == 8) {                                                          \
    CUDASIM_SUST_AS(layers, ".v2.b32", mode, "{%7, %8}", "r"(data.words[0]), "r"(data.words[1])); \
  } else {                                                                                        \
    CUDASIM_SUST_AS(layers, ".v4.b32", mode, "{%7, %8, %9, %10}", "r"(data.words[0]),             \
                    "r"(data.words[1]), "r"(data.words[2]), "r"(data.words[3]));                  \
  }

#define CUDASIM_IN_MODE(instruction, layers)  \
  if (mode == cudaBoundaryModeTrap) {         \
    instruction(layers, ".trap")              \
  } else if (mode == cudaBoundaryModeClamp) { \
    instruction(layers, ".clamp")             \
  } else {                                    \
    instruction(layers, ".zero")              \
  }

// `a` to `c` are the instruction's coordinates. A layer's number comes first.
template <class T, int dimensions, bool is_layered>
CUDASIM_INTRINSIC T read_surface(cudaSurfaceObject_t surface, cudaSurfaceBoundaryMode mode, int a,
                                 int b = 0, int c = 0) {
  SurfaceWords<T> data = {};
  if constexpr (is_layered) {
    CUDASIM_IN_MODE(CUDASIM_SULD, "a")
  } else {
    CUDASIM_IN_MODE(CUDASIM_SULD, "")
  }
  return data.value;
}

template <class T, int dimensions, bool is_layered>
CUDASIM_INTRINSIC void write_surface(T value, cudaSurfaceObject_t surface,
                                     cudaSurfaceBoundaryMode mode, int a, int b = 0, int c = 0) {
  SurfaceWords<T> data = {};
  data.value = value;
  if constexpr (is_layered) {
    CUDASIM_IN_MODE(CUDASIM_SUST, "a")
  } else {
    CUDASIM_IN_MODE(CUDASIM_SUST, "")
  }
}
#undef CUDASIM_IN_MODE
#undef CUDASIM_SUST
#undef CUDASIM_SUST_AS
#undef CUDASIM_SULD
#undef CUDASIM_SURFACE_PLACE

}  // namespace cudasim

#define CUDASIM_SPREAD(...) __VA_ARGS__
#define CUDASIM_SURFACE(name, dimensions, is_layered, place, ...)                                  \
  template <class T>                                                                               \
  CUDASIM_INTRINSIC T name##read(cudaSurfaceObject_t surface, __VA_ARGS__,                         \
                                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {            \
    return cudasim::read_surface<T, dimensions, is_layered>(surface, mode, CUDASIM_SPREAD place);  \
  }                                                                                                \
  template <class T>                                                                               \
  CUDASIM_INTRINSIC void name##read(T* result, cudaSurfaceObject_t surface, __VA_ARGS__,           \
                                    cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {         \
    *result =                                                                                      \
        cudasim::read_surface<T, dimensions, is_layered>(surface, mode, CUDASIM_SPREAD place);     \
  }                                                                                                \
  template <class T>                                                                               \
  CUDASIM_INTRINSIC void name##write(T value, cudaSurfaceObject_t surface, __VA_ARGS__,            \
                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {        \
    cudasim::write_surface<T, dimensions, is_layered>(value, surface, mode, CUDASIM_SPREAD place); \
  }

CUDASIM_SURFACE(surf1D, 1, false, (x), int x)
CUDASIM_SURFACE(surf2D, 2, false, (x, y), int x, int y)
CUDASIM_SURFACE(surf3D, 3, false, (x, y, z), int x, int y, int z)
CUDASIM_SURFACE(surf1DLayered, 1, true, (layer, x), int x, int layer)
CUDASIM_SURFACE(surf2DLayered, 2, true, (layer, x, y), int x, int y, int layer)
CUDASIM_SURFACE(surfCubemap, 2, true, (face, x, y), int x, int y, int face)
CUDASIM_SURFACE(surfCubemapLayered, 2, true, (face, x, y), int x, int y, int face)
#undef CUDASIM_SURFACE
#undef CUDASIM_SPREAD
