// What the machine is given: the source's own accesses, each with its place.

#include "workspace.h"

namespace {

using Image = Workspace;

TEST_F(Image, AStructIsCopiedInPiecesAsWideAsItsAlignment) {
  const std::string source = R"(struct Big { int words[33]; };
    __global__ void k(TYPE* p) { TYPE value = p[0]; p[1] = value; })";
  EXPECT_EQ(count(image_of(source, "-DTYPE=float4"), "ld.global.v"), 1);
  EXPECT_EQ(count(image_of(source, "-DTYPE=uchar4"), "ld.global."), 1);
  const std::string three = image_of(source, "-DTYPE=float3");
  EXPECT_EQ(count(three, "ld.global."), 3);
  EXPECT_EQ(count(three, "__const_"), 0);
  EXPECT_EQ(count(three, " 0 1\n"), 2) << "each copy has one more place, which forgives";
  EXPECT_PRED2(has, image_of(source, "-DTYPE=Big"), "__cudasim_memcpy");
}

TEST_F(Image, ACastMakesOneWideAccess) {
  const std::string image = image_of(R"(struct alignas(16) Pack { short parts[8]; };
    struct Tiles { short a[64]; };
    __global__ void k(float* g, int i) {
      __shared__ float tile[8][32];
      __shared__ Tiles tiles;
      extern __shared__ char bytes[];
      float own[4];
      *(float4*)&tile[1][i] = *(float4*)&g[i];
      reinterpret_cast<float4&>(tile[i][4]) = reinterpret_cast<float4*>(&g[i + 4])[0];
      *(float4*)own = *(float4*)&tile[i][0];
      ((Pack*)bytes)[i] = *(Pack*)&tiles.a[i];
      *(float2*)&tile[0][2] = make_float2(own[0] + own[1], own[2] + own[3]);
      ((unsigned*)bytes)[i] = *(unsigned*)&tiles.a[i];
    })");
  EXPECT_EQ(count(image, "ld.global."), 2);
  EXPECT_EQ(count(image, "ld.shared."), 3);
  EXPECT_EQ(count(image, "st.shared."), 5);
}

TEST_F(Image, WhatIsNotAlignedIsNotTakenToBe) {
  expect_output(build_and_run(R"(#include <cstring>
    struct __attribute__((packed)) Packed { char tag; int one, two[2]; };
    struct Plain { float a, b, c, d; };
    __global__ void k(char* bytes, int i) {
      __shared__ __align__(16) Plain aligned[2];
      Packed* packed = (Packed*)bytes;
      packed->one = packed->two[i] = 1;
      ((Packed*)(bytes + 2))->one = 2;
      Plain* plain = (Plain*)(bytes + 4);
      Plain own = *(Plain*)(bytes + 4);
      aligned[i] = *plain;
      memcpy(&own, bytes + 1, sizeof own);
      std::memcpy(&own, &bytes[i], sizeof own);
      plain[i] = own;
      *(Plain*)(bytes + 4) = *(Plain*)(bytes + 24);
    }
    int main() {
      char* bytes;
      cudaMalloc(&bytes, 64);
      cudaMemset(bytes, 0, 64);
      k<<<1, 1>>>(bytes, 1);
      return cudaFree(bytes);
    })"),
                "");
}

TEST_F(Image, StoresAndBarriersStayApart) {
  const std::string image = image_of(R"(__global__ void k(int* p, int c) {
      *p = 1;
      *p = 2;
      if (c) { p[1] = *p; __syncthreads(); }
      else { p[1] = *p; __syncthreads(); }
    })");
  EXPECT_EQ(count(image, "st.global."), 4);
  EXPECT_EQ(count(image, "ld.global."), 2);
  EXPECT_EQ(count(image, "\tbar"), 2);
}

TEST_F(Image, ProductsAndSumsAreFusedUnlessForbidden) {
  const std::string source =
      "__global__ void k(float* p) { float x = p[0] * p[1]; p[0] = x + p[2]; }";
  EXPECT_PRED2(has, image_of(source), "fma.rn.f32");
  EXPECT_EQ(count(image_of(source, "-fmad=false"), "fma."), 0);
}

TEST_F(Image, ListsClustersAndDroppedResults) {
  const std::string image = image_of(R"(extern "C" __global__ void __cluster_dims__(2, 4) k() {}
    void f(void* p) {
      cudaFree(p);
      if (cudaFree(p)) (void)cudaFree(p);
    })");
  EXPECT_PRED2(has, image, ".cudasim.cluster k 2 4 1\n");
  EXPECT_PRED2(has, image, ".cudasim.unchecked 1 3\n");
  EXPECT_EQ(count(image, ".cudasim.unchecked"), 1);
}

TEST_F(Image, AnInlinedFaultHasItsOwnFileAndLine) {
  write("caf\xC3\xA9.cuh", "\n__device__ __forceinline__ void set(int* p) { p[1] = 1; }");
  expect_failure(build_and_run("#include \"caf\xC3\xA9.cuh\"\n"
                               R"(
    __global__ void k(int* p) { set(p); }
    int main() { int* p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); cudaFree(p); })"),
                 1, "caf\xC3\xA9.cuh:2: error: out-of-bounds");
}

// Each of these faults is one that an optimiser would remove.
TEST_F(Image, FaultsSurviveTheOptimiser) {
  write("a.cu", R"(__global__ void early_load(int* p) { int v = p[threadIdx.x];
      if (threadIdx.x < 4) p[threadIdx.x] = v + 1; }
    __global__ void endless_wait(int* p) { while (*p == 0) {} }
    int main(int argc, char**) {
      int* p;
      cudaMalloc(&p, 16);
      cudaMemset(p, 0, 16);
      (argc == 1 ? early_load : endless_wait)<<<1, 8>>>(p);
      cudaDeviceSynchronize();
    })");
  ASSERT_EQ(cudasim("a.cu").status, 0);
  expect_failure(shell("./a.out"), 1, "a.cu:1: error: out-of-bounds");
  expect_failure(shell("timeout 20 ./a.out wait"), 1, "a.cu:3: error: deadlock");
}

// Both arrays fill whole pages, so alignment alone would leave them touching.
TEST_F(Image, AnOverrunDoesNotLandInTheNextVariable) {
  write("a.cu", R"(__device__ int a[1024], b[1024];
    __global__ void k(int which, int i) { (which ? a : b)[i] = 1; }
    int main(int argc, char**) { k<<<1, 1>>>(argc - 1, 1024); cudaDeviceSynchronize(); })");
  expect_failure(cudasim("a.cu && ./a.out"), 1, "a.cu:2: error: out-of-bounds");
  expect_failure(shell("./a.out a"), 1, "a.cu:2: error: out-of-bounds");
}

TEST_F(Image, TextureReadsAreChecked) {
  write("a.cu", R"(__global__ void k(cudaTextureObject_t t) { printf("%f", tex2D<float>(t, 0, 0)); }
    int main(int argc, char**) {
      const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
      cudaResourceDesc resource{};
      cudaTextureDesc settings{};
      cudaTextureObject_t texture;
      cudaMallocArray(&resource.res.array.array, &format, 4, 4);
      cudaCreateTextureObject(&texture, &resource, &settings, nullptr);
      if (argc > 1) cudaFreeArray(resource.res.array.array);
      k<<<1, 1>>>(texture);
      cudaDeviceSynchronize();
    })");
  expect_failure(cudasim("a.cu && ./a.out"), 1, "a.cu:1: error: uninitialized");
  expect_failure(shell("./a.out free"), 1, "a.cu:1: error: use-after-free");
}

}  // namespace
