// OpenGL with no window: a context from EGL, and a renderer for the scene. There is no CUDA here.
#pragma once

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES  // before the first <GL/gl.h>, which <cuda_gl_interop.h> also includes
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "../../common/status.hpp"
#include "../../common/text.hpp"
#include "cleanup.hpp"
#include "scene.hpp"

namespace opengl {

inline bool was_reset() { return glGetGraphicsResetStatus() != GL_NO_ERROR; }

inline void check(const char* action) {
  if (was_reset()) {
    throw ladder::Fault(ladder::format("the driver reset OpenGL's context while %s", action));
  }
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return;
  throw ladder::Fault(ladder::format("OpenGL error 0x%x while %s", error, action));
}

template <class Function>
Function egl_extension(const char* name) {
  const auto function = reinterpret_cast<Function>(eglGetProcAddress(name));
  ladder::require(function != nullptr, ladder::format("no EGL driver has %s", name));
  return function;
}

// EGL lists every GPU, and software renderers too. Only CUDA's own device can share its memory.
inline EGLDeviceEXT device_for_cuda(int cuda_device) {
  const auto list = egl_extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  const auto query = egl_extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
  EGLint count = 0;
  list(0, nullptr, &count);
  std::vector<EGLDeviceEXT> devices(count);
  if (count > 0) list(count, devices.data(), &count);
  for (const EGLDeviceEXT device : devices) {
    EGLAttrib ordinal = -1;
    if (query(device, EGL_CUDA_DEVICE_NV, &ordinal) && ordinal == cuda_device) return device;
  }
  throw ladder::Unavailable("EGL does not list this GPU; install the driver's libEGL_nvidia");
}

// An OpenGL 3.3 context, current on this thread. The objects made in it end with it.
class Context {
 public:
  explicit Context(EGLDeviceEXT device) {
    const auto require = [](bool done, const char* what) {
      ladder::require(done, ladder::format("EGL cannot %s (error 0x%x)", what, eglGetError()));
    };
    const auto display_of =
        egl_extension<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT");
    const EGLDisplay display = display_of(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    require(eglInitialize(display, nullptr, nullptr), "open this GPU");
    cleanup_.add([=] { eglTerminate(display); });

    const EGLint needs[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                            EGL_NONE};
    EGLConfig config = nullptr;
    EGLint found = 0;
    require(eglBindAPI(EGL_OPENGL_API) && eglChooseConfig(display, needs, &config, 1, &found) &&
                found == 1,
            "offer OpenGL");
    // Unless asked to tell, a context that the driver has reset draws nothing and reports no error.
    const EGLint wishes[] = {EGL_CONTEXT_MAJOR_VERSION,
                             3,
                             EGL_CONTEXT_MINOR_VERSION,
                             3,
                             EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                             EGL_LOSE_CONTEXT_ON_RESET,
                             EGL_NONE};
    const EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, wishes);
    require(context != EGL_NO_CONTEXT, "make an OpenGL 3.3 context");
    cleanup_.add([=] { eglDestroyContext(display, context); });
    require(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "do without a window");
    cleanup_.add([=] { eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); });
  }

 private:
  Cleanup cleanup_;
};

constexpr const char* vertex_shader = R"(#version 330 core
layout(location = 0) in vec4 vertex;
uniform vec3 scale;
out float height;
void main() {
  height = vertex.z;
  gl_Position = vec4(scale.x * vertex.x, scale.y * vertex.y + scale.z * height, 0, vertex.w);
})";

constexpr const char* fragment_shader = R"(#version 330 core
in float height;
uniform vec3 trough, crest;
out vec4 colour;
void main() { colour = vec4(mix(trough, crest, (height + 1) / 2), 1); })";

// Draws whatever its vertex buffer holds into an off-screen picture.
class Renderer {
 public:
  Renderer(EGLDeviceEXT device, int side) : context_(device) {
    make_target();
    make_program();
    make_vertex_array();
    try_drawing();
    make_buffers(side);
    check("setting up");
  }

  GLuint vertex_buffer() const { return vertex_buffer_; }

  void upload(const void* vertices) const {
    glBufferSubData(GL_ARRAY_BUFFER, 0, vertex_bytes_, vertices);
  }

  void draw() const {
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawElements(GL_TRIANGLES, corner_count_, GL_UNSIGNED_INT, nullptr);
    glFinish();  // so that a frame's time includes its drawing
    check("drawing");
  }

  // RGB, top row first. OpenGL's first row is the bottom one.
  std::vector<uint8_t> pixels() const {
    constexpr int side = scene::picture_side, row_bytes = 3 * side;
    static_assert(row_bytes % 4 == 0, "OpenGL pads rows to 4 bytes");
    std::vector<uint8_t> upward(side * row_bytes), downward(side * row_bytes);
    glReadPixels(0, 0, side, side, GL_RGB, GL_UNSIGNED_BYTE, upward.data());
    check("reading the picture");
    for (int row = 0; row < side; ++row) {
      std::copy_n(&upward[row * row_bytes], row_bytes, &downward[(side - 1 - row) * row_bytes]);
    }
    return downward;
  }

 private:
  static void make_target() {
    GLuint picture = 0, framebuffer = 0;
    glGenRenderbuffers(1, &picture);
    glBindRenderbuffer(GL_RENDERBUFFER, picture);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, scene::picture_side, scene::picture_side);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture);
    glViewport(0, 0, scene::picture_side, scene::picture_side);
    glClearColor(scene::background[0], scene::background[1], scene::background[2], 1);
  }

  static void make_program() {
    const GLuint program = glCreateProgram();
    const auto attach = [&](GLenum stage, const char* source) {
      const GLuint shader = glCreateShader(stage);
      glShaderSource(shader, 1, &source, nullptr);
      glCompileShader(shader);
      glAttachShader(program, shader);
    };
    attach(GL_VERTEX_SHADER, vertex_shader);
    attach(GL_FRAGMENT_SHADER, fragment_shader);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
      char log[1024] = "";
      glGetProgramInfoLog(program, sizeof log, nullptr, log);
      throw ladder::Fault(ladder::format("the shaders do not build: %s", log));
    }
    glUseProgram(program);
    glUniform3f(glGetUniformLocation(program, "scale"), scene::x_scale, scene::y_scale,
                scene::height_scale);
    glUniform3fv(glGetUniformLocation(program, "trough"), 1, scene::trough.data());
    glUniform3fv(glGetUniformLocation(program, "crest"), 1, scene::crest.data());
  }

  static void make_vertex_array() {
    GLuint layout = 0;
    glGenVertexArrays(1, &layout);
    glBindVertexArray(layout);
  }

  // One point, from no buffer. A reset now cannot be the fault of our mesh, or of sharing it.
  static void try_drawing() {
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 0, 1);
    glFinish();
    ladder::require(!was_reset(), "the driver reset OpenGL's context at once; see docs/faq.md");
  }

  void make_buffers(int side) {
    GLuint corner_buffer = 0;
    const std::vector<unsigned> corners = scene::triangles(side);
    corner_count_ = static_cast<GLsizei>(corners.size());
    glGenBuffers(1, &corner_buffer);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, corner_buffer);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, corners.size() * sizeof(unsigned), corners.data(),
                 GL_STATIC_DRAW);

    vertex_bytes_ = sizeof(float) * scene::vertex_floats * side * side;
    glGenBuffers(1, &vertex_buffer_);
    glBindBuffer(GL_ARRAY_BUFFER, vertex_buffer_);
    glBufferData(GL_ARRAY_BUFFER, vertex_bytes_, nullptr, GL_DYNAMIC_DRAW);
    glVertexAttribPointer(0, scene::vertex_floats, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
  }

  Context context_;
  GLuint vertex_buffer_ = 0;
  GLsizeiptr vertex_bytes_ = 0;
  GLsizei corner_count_ = 0;
};

}  // namespace opengl
