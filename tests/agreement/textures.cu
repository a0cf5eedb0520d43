// Textures and surfaces: address modes, filtering and conversion, over each kind of memory.

#include <algorithm>
#include <numeric>
#include <vector>

#include "expect_on_device.cuh"

cudaTextureDesc settings(cudaTextureAddressMode mode, cudaTextureFilterMode filter,
                         bool normalized = false) {
  cudaTextureDesc result{};
  for (cudaTextureAddressMode& axis : result.addressMode) axis = mode;
  result.filterMode = filter;
  result.normalizedCoords = normalized;
  return result;
}

void expect_of_texture(void (*kernel)(cudaTextureObject_t), const cudaResourceDesc& resource,
                       const cudaTextureDesc& how) {
  cudaTextureObject_t texture = 0;
  EXPECT_OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
  expect_on_device(kernel, texture);
  EXPECT_OK(cudaDestroyTextureObject(texture));
}

const float image[2][4] = {{0, 256, 512, 768}, {1024, 1280, 1536, 1792}};

__global__ void clamped(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex2D<float>(t, 1.99f, 0.5f) == 256 && tex2D<float>(t, 2, 1) == 1536);
  DEVICE_EXPECT(tex2D<float>(t, -5, 9) == 1024 && tex2D<float>(t, 4, -1) == 768);
}
__global__ void bordered(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex2D<float>(t, -0.1f, 1) == 0 && tex2D<float>(t, 3.9f, 1) == 1792 &&
                tex2D<float>(t, 3, 2) == 0);
}
__global__ void wrapped(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex2D<float>(t, 1.375f, 0.25f) == 256 && tex2D<float>(t, -0.125f, -0.25f) == 1792);
}
__global__ void mirrored(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex2D<float>(t, 1.375f, 0.25f) == 512 && tex2D<float>(t, -0.125f, 1.25f) == 1024);
}
__global__ void blended(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex2D<float>(t, 1.5f, 0.5f) == 256 && tex2D<float>(t, 1, 1) == 640);
  DEVICE_EXPECT(tex2D<float>(t, 0, 1.5f) == 1024);
  // 0.3 is 76.8 steps of 1/256, and 0.2 is 51.2.
  DEVICE_EXPECT(tex2D<float>(t, 0.8f, 0.5f) == 77 && tex2D<float>(t, 0.7f, 0.5f) == 51);
}
__global__ void blended_across_the_seam(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex2D<float>(t, 0, 0.25f) == 384);
}

void expect_of_image(const cudaResourceDesc& resource) {
  expect_of_texture(clamped, resource, settings(cudaAddressModeClamp, cudaFilterModePoint));
  expect_of_texture(clamped, resource, settings(cudaAddressModeWrap, cudaFilterModePoint));
  expect_of_texture(bordered, resource, settings(cudaAddressModeBorder, cudaFilterModePoint));
  expect_of_texture(wrapped, resource, settings(cudaAddressModeWrap, cudaFilterModePoint, true));
  expect_of_texture(mirrored, resource, settings(cudaAddressModeMirror, cudaFilterModePoint, true));
  expect_of_texture(blended, resource, settings(cudaAddressModeClamp, cudaFilterModeLinear));
  expect_of_texture(blended_across_the_seam, resource,
                    settings(cudaAddressModeWrap, cudaFilterModeLinear, true));
}

void over_an_array() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  cudaArray_t& array = resource.res.array.array;
  constexpr size_t row = sizeof(image[0]);
  EXPECT_OK(cudaMallocArray(&array, &format, 4, 2));
  EXPECT_OK(cudaMemcpy2DToArray(array, 0, 0, image, row, row, 2, cudaMemcpyHostToDevice));
  expect_of_image(resource);

  float texel = 0;
  EXPECT_OK(cudaMemcpy2DFromArray(&texel, 4, array, 8, 1, 4, 1, cudaMemcpyDeviceToHost));
  EXPECT(texel == image[1][2]);
  EXPECT_ERROR(cudaMemcpy2DToArray(array, 0, 1, image, row, row, 2, cudaMemcpyHostToDevice),
               cudaErrorInvalidValue);
  EXPECT_ERROR(cudaGetLastError(), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeArray(array));
}

void over_pitched_memory() {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  auto& memory = resource.res.pitch2D;
  constexpr size_t row = sizeof(image[0]);
  memory = {nullptr, cudaCreateChannelDesc<float>(), 4, 2, 0};
  EXPECT_OK(cudaMallocPitch(&memory.devPtr, &memory.pitchInBytes, row, 2));
  EXPECT_OK(
      cudaMemcpy2D(memory.devPtr, memory.pitchInBytes, image, row, row, 2, cudaMemcpyHostToDevice));
  expect_of_image(resource);
  EXPECT_OK(cudaFree(memory.devPtr));
}

__global__ void as_bytes(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex1Dfetch<uchar4>(t, 1).z == 70 && tex1Dfetch<uchar4>(t, 2).x == 0);
}
__global__ void as_fractions(cudaTextureObject_t t) {
  const float4 texel = tex1Dfetch<float4>(t, 0);
  DEVICE_EXPECT(texel.x == 0 && fabsf(texel.y - 0.2f) < 1e-6f && texel.w == 1);
}

void over_linear_memory() {
  const uchar4 pixels[] = {{0, 51, 128, 255}, {50, 60, 70, 80}};
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  auto& memory = resource.res.linear;
  memory = {nullptr, cudaCreateChannelDesc<uchar4>(), sizeof(pixels)};
  EXPECT_OK(cudaMalloc(&memory.devPtr, sizeof(pixels)));
  EXPECT_OK(cudaMemcpy(memory.devPtr, pixels, sizeof(pixels), cudaMemcpyHostToDevice));
  cudaTextureDesc how{};
  expect_of_texture(as_bytes, resource, how);
  how.readMode = cudaReadModeNormalizedFloat;
  expect_of_texture(as_fractions, resource, how);
  EXPECT_OK(cudaFree(memory.devPtr));
}

__global__ void in_a_volume(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex3D<float>(t, 1.5f, 0.5f, 1.5f) == 1280 && tex3D<float>(t, 1, 1, 1) == 896);
}

void over_a_volume() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  cudaMemcpy3DParms copy{};
  copy.extent = make_cudaExtent(2, 2, 2);
  EXPECT_OK(cudaMalloc3DArray(&resource.res.array.array, &format, copy.extent));
  copy.dstArray = resource.res.array.array;
  copy.srcPtr = make_cudaPitchedPtr(const_cast<float*>(image[0]), 2 * sizeof(float), 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  EXPECT_OK(cudaMemcpy3D(&copy));
  expect_of_texture(in_a_volume, resource, settings(cudaAddressModeClamp, cudaFilterModeLinear));
  EXPECT_OK(cudaFreeArray(copy.dstArray));
}

void integers_cannot_be_blended() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  const cudaTextureDesc how = settings(cudaAddressModeClamp, cudaFilterModeLinear);
  cudaResourceDesc resource{};
  cudaTextureObject_t texture;
  EXPECT_OK(cudaMallocArray(&resource.res.array.array, &format, 4, 4));
  EXPECT_ERROR(cudaCreateTextureObject(&texture, &resource, &how, nullptr),
               cudaErrorInvalidFilterSetting);
  EXPECT_OK(cudaFreeArray(resource.res.array.array));
}

// Texel i of the array holds i + 1.
cudaResourceDesc numbered_array(cudaExtent extent, unsigned flags) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  EXPECT_OK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  cudaMemcpy3DParms copy{};
  copy.extent = {extent.width, std::max<size_t>(extent.height, 1),
                 std::max<size_t>(extent.depth, 1)};
  std::vector<float> values(copy.extent.width * copy.extent.height * copy.extent.depth);
  std::iota(values.begin(), values.end(), 1.0f);
  copy.dstArray = resource.res.array.array;
  copy.srcPtr = make_cudaPitchedPtr(values.data(), extent.width * sizeof(float), extent.width,
                                    copy.extent.height);
  copy.kind = cudaMemcpyHostToDevice;
  EXPECT_OK(cudaMemcpy3D(&copy));
  return resource;
}

void expect_of_numbered(void (*kernel)(cudaTextureObject_t), cudaExtent extent, unsigned flags,
                        const cudaTextureDesc& how) {
  const cudaResourceDesc resource = numbered_array(extent, flags);
  expect_of_texture(kernel, resource, how);
  EXPECT_OK(cudaFreeArray(resource.res.array.array));
}

__global__ void in_lines(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex1DLayered<float>(t, 1, 2) == 9.5f);
}
__global__ void in_planes(cudaTextureObject_t t) {
  DEVICE_EXPECT(tex2DLayered<float>(t, 1, 1, 1) == 6.5f &&
                tex2DLayered<float>(t, 0.5f, 0.5f, 65536) == 9);
}
__global__ void on_a_cube(cudaTextureObject_t t) {
  DEVICE_EXPECT(texCubemap<float>(t, 1, 0.3f, 0.6f) == 5 &&
                texCubemap<float>(t, -2, 0.6f, 1.2f) == 24);
  DEVICE_EXPECT(texCubemap<float>(t, 0.3f, 1, 0.6f) == 47 &&
                texCubemap<float>(t, 0.3f, -1, 0.6f) == 51);
  DEVICE_EXPECT(texCubemap<float>(t, 0.3f, 0.6f, 1) == 67 &&
                texCubemap<float>(t, 0.3f, 0.6f, -1) == 82);
}
// An edge belongs to z's face before y's, and to y's before x's. Beyond it the face itself repeats.
__global__ void on_a_cubes_edges(cudaTextureObject_t t) {
  DEVICE_EXPECT(texCubemap<float>(t, 1, 1, 0) == 41 && texCubemap<float>(t, 1, 1, 1) == 65);
  DEVICE_EXPECT(texCubemap<float>(t, 0, 0, 0) == 75);
}
__global__ void on_cubes(cudaTextureObject_t t) {
  DEVICE_EXPECT(texCubemapLayered<float>(t, 0.3f, 1, 0.6f, 1) == 96 + 47);
}
__global__ void gathered(cudaTextureObject_t t) {
  const float4 four = tex2Dgather<float4>(t, 1, 1);
  DEVICE_EXPECT(four.x == 5 && four.y == 6 && four.z == 2 && four.w == 1);
}

void layers_cubes_and_gathers() {
  const cudaTextureDesc blend = settings(cudaAddressModeClamp, cudaFilterModeLinear);
  const cudaTextureDesc nearest = settings(cudaAddressModeClamp, cudaFilterModePoint, true);
  expect_of_numbered(in_lines, {4, 0, 3}, cudaArrayLayered, blend);
  expect_of_numbered(in_planes, {2, 2, 3}, cudaArrayLayered, blend);
  expect_of_numbered(on_a_cube, {4, 4, 6}, cudaArrayCubemap, nearest);
  expect_of_numbered(on_a_cubes_edges, {4, 4, 6}, cudaArrayCubemap,
                     settings(cudaAddressModeWrap, cudaFilterModePoint));
  expect_of_numbered(on_cubes, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered, nearest);
  expect_of_numbered(gathered, {4, 4, 0}, cudaArrayTextureGather, blend);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  EXPECT_ERROR(cudaMalloc3DArray(&array, &format, {4, 3, 6}, cudaArrayCubemap),
               cudaErrorInvalidValue);
  EXPECT_ERROR(cudaMalloc3DArray(&array, &format, {4, 4, 5}, cudaArrayCubemap),
               cudaErrorInvalidValue);
  EXPECT_ERROR(cudaGetLastError(), cudaErrorInvalidValue);
}

__global__ void on_a_plane(cudaSurfaceObject_t s) {
  DEVICE_EXPECT(surf2Dread<float>(s, 4, 1) == 6 && surf2Dread<float4>(s, 0, 2).w == 12);
  DEVICE_EXPECT(surf2Dread<float>(s, 16, 1, cudaBoundaryModeClamp) == 8);
  DEVICE_EXPECT(surf2Dread<float>(s, 4, -1, cudaBoundaryModeClamp) == 2);
  DEVICE_EXPECT(surf2Dread<float>(s, 16, 1, cudaBoundaryModeZero) == 0);
  DEVICE_EXPECT(surf2Dread<unsigned char>(s, 3, 0) == 0x3f);
  surf2Dwrite(make_float2(-1, -2), s, 8, 3);
  surf2Dwrite(-3.0f, s, 12, 4, cudaBoundaryModeZero);
}
__global__ void in_a_block(cudaSurfaceObject_t s) {
  surf3Dwrite(-surf3Dread<float>(s, 4, 0, 0), s, 4, 1, 1);
}
__global__ void in_layers(cudaSurfaceObject_t s) {
  surf2DLayeredwrite(-surf2DLayeredread<float>(s, 4, 0, 0), s, 4, 1, 1);
}

// Each kernel writes -2 to the array's last texel.
void expect_of_surface(void (*kernel)(cudaSurfaceObject_t), cudaExtent extent, unsigned flags) {
  const cudaResourceDesc resource = numbered_array(extent, flags | cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface = 0;
  EXPECT_OK(cudaCreateSurfaceObject(&surface, &resource));
  expect_on_device(kernel, surface);
  float last = 0;
  cudaMemcpy3DParms copy{};
  copy.srcArray = resource.res.array.array;
  copy.srcPos = {extent.width - 1, extent.height - 1, std::max<size_t>(extent.depth, 1) - 1};
  copy.dstPtr = make_cudaPitchedPtr(&last, sizeof last, 1, 1);
  copy.extent = {1, 1, 1};
  copy.kind = cudaMemcpyDeviceToHost;
  EXPECT_OK(cudaMemcpy3D(&copy));
  EXPECT(last == -2);
  EXPECT_OK(cudaDestroySurfaceObject(surface));
  EXPECT_OK(cudaFreeArray(copy.srcArray));
}

void memory_must_be_aligned() {
  char* memory = nullptr;
  EXPECT_OK(cudaMalloc(&memory, 1024));
  const cudaTextureDesc how{};
  cudaTextureObject_t texture;
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory + 256, cudaCreateChannelDesc<float>(), 64};
  EXPECT_ERROR(cudaCreateTextureObject(&texture, &resource, &how, nullptr), cudaErrorInvalidValue);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {memory + 256, cudaCreateChannelDesc<float>(), 4, 2, 32};
  EXPECT_ERROR(cudaCreateTextureObject(&texture, &resource, &how, nullptr), cudaErrorInvalidValue);
  EXPECT_ERROR(cudaGetLastError(), cudaErrorInvalidValue);
  EXPECT_OK(cudaFree(memory));
}

int main() {
  require_gpu();
  over_an_array();
  over_pitched_memory();
  over_linear_memory();
  over_a_volume();
  layers_cubes_and_gathers();
  expect_of_surface(on_a_plane, {4, 4, 0}, 0);
  expect_of_surface(in_a_block, {2, 2, 2}, 0);
  expect_of_surface(in_layers, {2, 2, 2}, cudaArrayLayered);
  memory_must_be_aligned();
  integers_cannot_be_blended();
  return exit_status();
}
