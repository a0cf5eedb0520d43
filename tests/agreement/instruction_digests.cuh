// Runs forms of instructions on the same operands, and compares a digest of each form's results
// with the one that an H200 gave.
//
//   PROGRAM --digests   prints the table, which is kept in digests/
//   PROGRAM --results   prints every operand and result, to compare with another machine's
#pragma once

#include <cstring>
#include <map>
#include <string>

#include "expect.cuh"
#include "instruction_operands.h"

using operands::Bits;
using operands::Kind;

struct Form {
  char name[60];
  unsigned char operand_count, kinds[operands::positions];
};

// Each thread is one case, and goes through all the forms.
struct Run {
  static constexpr int most_forms = 640;

  const Bits* all_operands;
  Form* forms;
  Bits* results;
  int form = 0;

  static __device__ int index() { return blockIdx.x * blockDim.x + threadIdx.x; }

  __device__ __noinline__ Bits operand(Kind kind, int position) const {
    return all_operands[(kind * operands::positions + position) * operands::cases + index()];
  }

  __device__ __noinline__ void record(const char* name, Bits result, int count, Kind a, Kind b,
                                      Kind c) {
    if (index() == 0) {
      Form& described = forms[form];
      for (int i = 0; name[i]; ++i) described.name[i] = name[i];
      described.operand_count = count;
      described.kinds[0] = a, described.kinds[1] = b, described.kinds[2] = c;
    }
    results[form++ * operands::cases + index()] = result;
  }
};

// The register that holds each kind of operand.
#define HOLDER_i16(use) use(unsigned short, "h", "=h")
#define HOLDER_i32(use) use(unsigned, "r", "=r")
#define HOLDER_i64(use) use(Bits, "l", "=l")
#define HOLDER_count HOLDER_i32
#define HOLDER_f16 HOLDER_i16
#define HOLDER_bf16 HOLDER_i16
#define HOLDER_fp8x2 HOLDER_i16
#define HOLDER_f16x2 HOLDER_i32
#define HOLDER_bf16x2 HOLDER_i32
#define HOLDER_f32 HOLDER_i32
#define HOLDER_f64 HOLDER_i64
#define ITS_TYPE(type, input, output) type
#define AS_INPUT(type, input, output) input
#define AS_OUTPUT(type, input, output) output
#define INPUT(kind, position) \
  HOLDER_##kind(AS_INPUT)((HOLDER_##kind(ITS_TYPE))run.operand(operands::kind, position))

#define RUN_PTX(name, text, count, d, a, b, c, ...)                           \
  {                                                                           \
    HOLDER_##d(ITS_TYPE) result;                                              \
    asm volatile("{" text "}" : HOLDER_##d(AS_OUTPUT)(result) : __VA_ARGS__); \
    run.record(name, result, count, operands::a, operands::b, operands::c);   \
  }

// Some PTX with its result in %0, and then the kinds of the result and of each operand.
#define PTX1(name, text, d, a) RUN_PTX(name, text, 1, d, a, a, a, INPUT(a, 0))
#define PTX2(name, text, d, a, b) RUN_PTX(name, text, 2, d, a, b, b, INPUT(a, 0), INPUT(b, 1))
#define PTX3(name, text, d, a, b, c) \
  RUN_PTX(name, text, 3, d, a, b, c, INPUT(a, 0), INPUT(b, 1), INPUT(c, 2))

// One instruction.
#define FORM1(opcode, d, a) PTX1(opcode, opcode " %0, %1;", d, a)
#define FORM2(opcode, d, a, b) PTX2(opcode, opcode " %0, %1, %2;", d, a, b)
#define FORM3(opcode, d, a, b, c) PTX3(opcode, opcode " %0, %1, %2, %3;", d, a, b, c)
#define UNARY(opcode, kind) FORM1(opcode, kind, kind)
#define BINARY(opcode, kind) FORM2(opcode, kind, kind, kind)
#define TERNARY(opcode, kind) FORM3(opcode, kind, kind, kind, kind)

// Declares predicates p and q, of which the result is made, and c, which is the low bit of %3.
#define WITH_PREDICATES(text)                                                                   \
  ".reg .pred p, q, c; .reg .b32 t; and.b32 t, %3, 1; setp.ne.b32 c, t, 0; mov.pred q, 0;" text \
  "selp.b32 t, 2, 0, q; selp.b32 %0, 1, 0, p; or.b32 %0, %0, t;"
#define SETP(opcode, kind) PTX3(opcode, WITH_PREDICATES(opcode " p, %1, %2;"), i32, kind, kind, i32)
#define SETP_WITH(opcode, list, kind) \
  PTX3(opcode " " list, WITH_PREDICATES(opcode " " list ";"), i32, kind, kind, i32)

inline Bits digest_of(const Bits* results) {
  Bits digest = 0;
  for (int index = 0; index < operands::cases; ++index) {
    digest = (digest ^ results[index]) * 0x9e3779b97f4a7c15;
    digest ^= digest >> 29;
  }
  return digest;
}

inline void print_results(const Form& form, const std::vector<Bits>& all_operands,
                          const Bits* results) {
  for (int index = 0; index < operands::cases; ++index) {
    std::printf("%s\t", form.name);
    for (int position = 0; position < form.operand_count; ++position) {
      std::printf(
          "%llx ",
          all_operands[(form.kinds[position] * operands::positions + position) * operands::cases +
                       index]);
    }
    std::printf("\t%llx\n", results[index]);
  }
}

// Return this from main.
inline int check_forms(int argc, char** argv, void (*kernel)(Run),
                       const std::map<std::string, Bits>& recorded) {
  require_gpu();
  const std::string mode = argc > 1 ? argv[1] : "";
  const std::vector<Bits> all_operands = operands::make_all();
  std::vector<Form> forms(Run::most_forms);
  std::vector<Bits> results(operands::cases);

  Run run{};
  Bits* device_operands;
  EXPECT_OK(cudaMalloc(&device_operands, all_operands.size() * sizeof(Bits)));
  EXPECT_OK(cudaMalloc(&run.forms, forms.size() * sizeof(Form)));
  EXPECT_OK(cudaMalloc(&run.results, forms.size() * results.size() * sizeof(Bits)));
  EXPECT_OK(cudaMemcpy(device_operands, all_operands.data(), all_operands.size() * sizeof(Bits),
                       cudaMemcpyHostToDevice));
  EXPECT_OK(cudaMemset(run.forms, 0, forms.size() * sizeof(Form)));
  run.all_operands = device_operands;
  kernel<<<operands::cases / 128, 128>>>(run);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(
      cudaMemcpy(forms.data(), run.forms, forms.size() * sizeof(Form), cudaMemcpyDeviceToHost));
  EXPECT(forms.front().operand_count > 0);

  for (std::size_t i = 0; i < forms.size() && forms[i].operand_count > 0; ++i) {
    EXPECT_OK(cudaMemcpy(results.data(), run.results + i * results.size(),
                         results.size() * sizeof(Bits), cudaMemcpyDeviceToHost));
    const Bits digest = digest_of(results.data());
    if (mode == "--digests") {
      std::printf("{\"%s\", 0x%016llx},\n", forms[i].name, digest);
    } else if (mode == "--results") {
      print_results(forms[i], all_operands, results.data());
    } else {
      const auto entry = recorded.find(forms[i].name);
      expect_at(entry != recorded.end() && entry->second == digest, forms[i].name, __FILE__,
                __LINE__);
    }
  }
  for (void* memory : {(void*)device_operands, (void*)run.forms, (void*)run.results})
    EXPECT_OK(cudaFree(memory));
  return mode == "--digests" || mode == "--results" ? failed_expectations != 0 : exit_status();
}
