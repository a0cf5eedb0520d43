// Lesson 21: Graphics interop
//
// CUDA computes a mesh, and a graphics API on the same GPU wants it.
// Can it get there without a trip through the host?
//
// Build: nvcc -O3 -arch=native 21_interop_graphics.cu -lEGL -lOpenGL -lvulkan -lpng -o interop_graphics
// Needs: gpu
// Optional: egl, vulkan

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../common/formats/png.hpp"
#include "../common/lesson.cuh"
#include "21_interop_graphics/scene.hpp"

#if __has_include(<EGL/egl.h>) && __has_include(<GL/gl.h>) && !defined(LADDER_WITHOUT_EGL)
#define WITH_OPENGL
#include "21_interop_graphics/opengl.hpp"
// This comes second, because it includes <GL/gl.h> without asking for the modern functions.
#include <cuda_gl_interop.h>
#endif

#if __has_include(<vulkan/vulkan.h>) && !defined(LADDER_WITHOUT_VULKAN)
#define WITH_VULKAN
#include "21_interop_graphics/vulkan.hpp"
#endif

constexpr int block_threads = 256;

// The kernel sees a plain pointer. It cannot tell which API owns the memory.
__global__ void animate(float4* vertices, int side, float time) {
  const int i = blockIdx.x * block_threads + threadIdx.x;
  if (i >= side * side) return;
  const int row = i / side, col = i % side;
  const float x = 2.0f * col / (side - 1) - 1, y = 2.0f * row / (side - 1) - 1;
  vertices[i] = make_float4(x, y, cosf(scene::ripple * sqrtf(x * x + y * y) - time), 1);
}

void launch_animate(void* vertices, int side, float time, cudaStream_t stream) {
  animate<<<ladder::ceil_div(side * side, block_threads), block_threads, 0, stream>>>(
      static_cast<float4*>(vertices), side, time);
}

// ---- OpenGL: register a buffer once, then borrow it for each frame ------------------------------

#ifdef WITH_OPENGL

void compare_frames(ladder::Lesson& lesson, const ladder::Shape& shape, bool save_picture) {
  const int side = shape.side(0);
  const size_t vertex_count = shape.count() * shape.count();
  const opengl::Renderer renderer(opengl::device_for_cuda(lesson.gpu().device), side);
  const ladder::Stream stream;

  // Every frame has a new time, so the frame before is as good as poison.
  float time = 0;
  auto frame = lesson.experiment(
      "opengl_frame", ladder::format("%dx%d vertices", side, side), ladder::Work{1, "frames/s", 0},
      {[] {}, [&] { return scene::check_picture(renderer.pixels(), side, time); }});
  frame.before_each_run = [&] { time += scene::frame_time; };
  frame.clock = ladder::Clock::host;  // CUDA's events do not see OpenGL's work

  // Step 1: the mesh crosses the bus twice, to end up on the GPU where it began.
  ladder::DeviceBuffer<float4> on_device(vertex_count);
  ladder::PinnedBuffer<float4> on_host(vertex_count);
  frame.step("through the host", [&] {
    launch_animate(on_device.data(), side, time, stream);
    CUDA_CHECK(cudaMemcpyAsync(on_host.data(), on_device.data(), on_device.bytes(),
                               cudaMemcpyDeviceToHost, stream));
    CUDA_CHECK(cudaStreamSynchronize(stream));
    renderer.upload(on_host.data());
    renderer.draw();
  });

  // Step 2: registering is slow, so it is done once. WriteDiscard says that the old contents are
  // never needed. The registration must end before the buffer does.
  ladder::Owner<cudaGraphicsResource_t, cudaGraphicsUnregisterResource> registration;
  CUDA_CHECK(cudaGraphicsGLRegisterBuffer(registration.receive(), renderer.vertex_buffer(),
                                          cudaGraphicsRegisterFlagsWriteDiscard));
  frame.step("mapped vertex buffer", [&] {
    // Mapping orders the stream after OpenGL's earlier work, and unmapping orders OpenGL's later
    // work after the stream. The address is good only in between.
    cudaGraphicsResource_t resource = registration;
    CUDA_CHECK(cudaGraphicsMapResources(1, &resource, stream));
    void* vertices = nullptr;
    size_t bytes = 0;
    CUDA_CHECK(cudaGraphicsResourceGetMappedPointer(&vertices, &bytes, resource));
    launch_animate(vertices, side, time, stream);
    CUDA_CHECK(cudaGraphicsUnmapResources(1, &resource, stream));
    renderer.draw();
  });

  if (!save_picture) return;
  const std::string path = lesson.options().text("--output");
  ladder::write_png(path, {scene::picture_side, scene::picture_side, 3, renderer.pixels()});
  lesson.print("  wrote the last frame to " + path);
}

void share_with_opengl(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_frames(lesson, shape, /*save_picture=*/true);
  lesson.check_shapes([](auto& quiet, auto& awkward) { compare_frames(quiet, awkward, false); },
                      {{2}, {35}});
}

#else

void share_with_opengl(ladder::Lesson&, const ladder::Shape&) {
  throw ladder::Unavailable("built without EGL; install libegl-dev, libgl-dev and libopengl-dev");
}

#endif

// ---- Vulkan: import memory for good, and take turns by a semaphore ------------------------------

#ifdef WITH_VULKAN

using ExternalMemory = ladder::Owner<cudaExternalMemory_t, cudaDestroyExternalMemory>;
using ExternalSemaphore = ladder::Owner<cudaExternalSemaphore_t, cudaDestroyExternalSemaphore>;
using MappedPointer = ladder::Owner<void*, cudaFree>;

ExternalMemory import_memory(const vulkan::SharedBuffer& shared) {
  cudaExternalMemoryHandleDesc handle{};
  handle.type = cudaExternalMemoryHandleTypeOpaqueFd;
  handle.handle.fd = shared.export_memory();  // CUDA will close it
  handle.size = shared.allocation_bytes();
  ExternalMemory memory;
  CUDA_CHECK(cudaImportExternalMemory(memory.receive(), &handle));
  return memory;
}

MappedPointer map_buffer(cudaExternalMemory_t memory, size_t bytes) {
  cudaExternalMemoryBufferDesc range{};
  range.size = bytes;
  MappedPointer pointer;
  CUDA_CHECK(cudaExternalMemoryGetMappedBuffer(pointer.receive(), memory, &range));
  return pointer;
}

ExternalSemaphore import_semaphore(const vulkan::SharedBuffer& shared) {
  cudaExternalSemaphoreHandleDesc handle{};
  handle.type = cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd;
  handle.handle.fd = shared.export_semaphore();
  ExternalSemaphore semaphore;
  CUDA_CHECK(cudaImportExternalSemaphore(semaphore.receive(), &handle));
  return semaphore;
}

void share_with_vulkan(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ladder::require(lesson.gpu().attribute(cudaDevAttrTimelineSemaphoreInteropSupported),
                  "this GPU cannot share a timeline semaphore");
  const int side = shape.side(0);
  const size_t bytes = sizeof(float4) * side * side;
  const vulkan::SharedBuffer shared(lesson.gpu().properties.uuid.bytes, bytes);
  const ExternalMemory memory = import_memory(shared);
  const MappedPointer vertices = map_buffer(memory, bytes);
  const ExternalSemaphore imported = import_semaphore(shared);
  const cudaExternalSemaphore_t semaphore = imported;
  const ladder::Stream stream;

  // A frame is three turns, and the host queues them all without waiting. If CUDA ran early, or
  // Vulkan's copy did, the copy would hold NaNs.
  for (int frame = 0; frame < 3; ++frame) {
    const uint64_t turn = 3 * frame;
    const float time = frame * scene::frame_time;
    shared.fill_with_nan(turn);

    cudaExternalSemaphoreWaitParams filled{};
    filled.params.fence.value = turn + 1;
    CUDA_CHECK(cudaWaitExternalSemaphoresAsync(&semaphore, &filled, 1, stream));
    launch_animate(vertices, side, time, stream);
    cudaExternalSemaphoreSignalParams animated{};
    animated.params.fence.value = turn + 2;
    CUDA_CHECK(cudaSignalExternalSemaphoresAsync(&semaphore, &animated, 1, stream));

    shared.copy_to_host(turn + 2);
    const std::vector<float> mesh = shared.host_copy(turn + 3);
    // The angle reaches 17, where one rounding is 1e-6, and it passes through several.
    lesson.check(ladder::format("Vulkan reads frame %d as CUDA wrote it", frame),
                 ladder::compare(mesh, scene::mesh_on_cpu(side, time), {1e-5}));
  }
}

#else

void share_with_vulkan(ladder::Lesson&, const ladder::Shape&) {
  throw ladder::Unavailable("built without Vulkan; install libvulkan-dev");
}

#endif

void run_lesson(ladder::Lesson& lesson) {
  if (lesson.options().size() && lesson.options().size()->count() < 2) {
    throw ladder::BadInput("--size 1 is too small: a mesh needs 2 vertices a side");
  }
  // A vertex is held three times, and has six corners of triangles.
  const ladder::Shape shape = lesson.size([](const ladder::Shape& side) {
    return (3.0 * sizeof(float4) + 6 * sizeof(unsigned)) * side.count() * side.count();
  });

  lesson.section("OpenGL", [&] { share_with_opengl(lesson, shape); });
  lesson.section("Vulkan", [&] {
    share_with_vulkan(lesson, shape);
    lesson.check_shapes(share_with_vulkan, {{35}});
  });
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the vertices along a side of the mesh", /*quick=*/{64},
                            /*usual=*/{1024}, /*full=*/{2048}, /*longest_side=*/8192};
  const ladder::Option output("--output", ladder::Option::output_file, "the rendered picture",
                              "ripples.png");
  return ladder::run({__FILE__, sizes, {output}}, argc, argv, run_lesson);
}
