// Instructions on integers, bits and predicates give the very bits that a GPU gives.

#include "instruction_digests.cuh"

// clang-format off
#define EACH_INTEGER(form, name) \
  form(name ".u16", i16) form(name ".s16", i16) form(name ".u32", i32) form(name ".s32", i32) \
  form(name ".u64", i64) form(name ".s64", i64)
#define EACH_WIDTH(form, name) form(name ".b16", i16) form(name ".b32", i32) form(name ".b64", i64)

// Lanes with a divisor of 0 sit it out.
#define DIVISION(name, type, bits) \
  PTX2(name "." type #bits, \
       ".reg .pred p; setp.ne.b" #bits " p, %2, 0; mov.b" #bits " %0, 0;" \
       "@p " name "." type #bits " %0, %1, %2;", i##bits, i##bits, i##bits)
#define EACH_DIVISION(type, bits) DIVISION("div", type, bits) DIVISION("rem", type, bits)
#define WIDE(type, kind, wide) FORM2("mul.wide" type, wide, kind, kind) \
  FORM3("mad.wide" type, wide, kind, kind, wide)

__device__ void arithmetic(Run& run) {
  EACH_INTEGER(BINARY, "add") EACH_INTEGER(BINARY, "sub")
  BINARY("add.sat.s32", i32) BINARY("sub.sat.s32", i32)
  EACH_INTEGER(BINARY, "mul.lo") EACH_INTEGER(BINARY, "mul.hi")
  EACH_INTEGER(TERNARY, "mad.lo") EACH_INTEGER(TERNARY, "mad.hi") TERNARY("mad.hi.sat.s32", i32)
  WIDE(".u16", i16, i32) WIDE(".s16", i16, i32) WIDE(".u32", i32, i64) WIDE(".s32", i32, i64)
  BINARY("mul24.lo.u32", i32) BINARY("mul24.lo.s32", i32) BINARY("mul24.hi.u32", i32)
  BINARY("mul24.hi.s32", i32)
  TERNARY("mad24.lo.u32", i32) TERNARY("mad24.lo.s32", i32) TERNARY("mad24.hi.u32", i32)
  TERNARY("mad24.hi.s32", i32) TERNARY("mad24.hi.sat.s32", i32)
  EACH_DIVISION("u", 16) EACH_DIVISION("s", 16) EACH_DIVISION("u", 32) EACH_DIVISION("s", 32)
  EACH_DIVISION("u", 64) EACH_DIVISION("s", 64)
  EACH_INTEGER(BINARY, "min") EACH_INTEGER(BINARY, "max") EACH_INTEGER(TERNARY, "sad")
  UNARY("abs.s16", i16) UNARY("abs.s32", i32) UNARY("abs.s64", i64)
  UNARY("neg.s16", i16) UNARY("neg.s32", i32) UNARY("neg.s64", i64)
  PTX1("add.s64 -5", "add.s64 %0, %1, -5;", i64, i64)
  PTX1("mul.wide.s32 -12", "mul.wide.s32 %0, %1, -12;", i64, i32)
  PTX1("max.s16 -3", "max.s16 %0, %1, -3;", i16, i16)
#if __CUDA_ARCH__ >= 900
  BINARY("add.u16x2", i32) BINARY("add.s16x2", i32)
  BINARY("min.u16x2", i32) BINARY("min.s16x2", i32) BINARY("max.u16x2", i32)
  BINARY("max.s16x2", i32)
  BINARY("min.relu.s32", i32) BINARY("max.relu.s32", i32) BINARY("min.relu.s16x2", i32)
  BINARY("max.relu.s16x2", i32)
#endif
}

// The flag of each instruction goes into the next, and all their results into the last.
#define CHAIN(first, second, last, more, bits) \
  PTX3(first #bits " " second #bits " " last #bits, \
       ".reg .b" #bits " t, u;" first #bits " t, %1, %2" more ";" \
       second #bits " u, %2, %3" more "; xor.b" #bits " t, t, u;" \
       last #bits " %0, t, %1" more ";", i##bits, i##bits, i##bits, i##bits)
#define EACH_CHAIN(type, bits) \
  CHAIN("add.cc." type, "addc.cc." type, "addc." type, "", bits) \
  CHAIN("sub.cc." type, "subc.cc." type, "subc." type, "", bits) \
  CHAIN("add.cc." type, "subc.cc." type, "addc." type, "", bits) \
  CHAIN("mad.lo.cc." type, "madc.hi.cc." type, "madc.lo." type, ", %3", bits) \
  CHAIN("mad.hi.cc." type, "madc.lo.cc." type, "madc.hi." type, ", %3", bits)

__device__ void carries(Run& run) {
  EACH_CHAIN("u", 32) EACH_CHAIN("s", 32) EACH_CHAIN("u", 64) EACH_CHAIN("s", 64)
}

#define SHIFT(opcode, kind) FORM2(opcode, kind, kind, count)
#define TABLE(table) \
  PTX3("lop3.b32 " table, "lop3.b32 %0, %1, %2, %3, " table ";", i32, i32, i32, i32)
#define ON_PREDICATES(text) \
  PTX3(text, WITH_PREDICATES("setp.lt.s32 q, %1, %2;" text ";"), i32, i32, i32, i32)

__device__ void logic(Run& run) {
  EACH_WIDTH(BINARY, "and") EACH_WIDTH(BINARY, "or") EACH_WIDTH(BINARY, "xor")
  EACH_WIDTH(UNARY, "not") EACH_WIDTH(UNARY, "cnot")
  ON_PREDICATES("and.pred p, q, c") ON_PREDICATES("or.pred p, q, c")
  ON_PREDICATES("xor.pred p, q, c")
  ON_PREDICATES("not.pred p, q") ON_PREDICATES("and.pred p, !q, c")
  ON_PREDICATES("xor.pred p, q, -1")
  TABLE("0x00") TABLE("0x1b") TABLE("0x96") TABLE("0xca") TABLE("(0xf0 & 0xcc) | 0xaa")
  ON_PREDICATES("lop3.or.b32 t|p, %1, %2, %3, 0x80, q")
  ON_PREDICATES("lop3.and.b32 _|p, %1, %2, %3, 0x40, q")
  EACH_WIDTH(SHIFT, "shl") EACH_WIDTH(SHIFT, "shr") EACH_INTEGER(SHIFT, "shr")
  FORM3("shf.l.wrap.b32", i32, i32, i32, count) FORM3("shf.l.clamp.b32", i32, i32, i32, count)
  FORM3("shf.r.wrap.b32", i32, i32, i32, count) FORM3("shf.r.clamp.b32", i32, i32, i32, count)
}

// Positions and lengths of fields are defined up to 255.
#define FIELDS(bits) \
  FORM1("popc.b" #bits, i32, i##bits) FORM1("clz.b" #bits, i32, i##bits) \
  UNARY("brev.b" #bits, i##bits) \
  FORM1("bfind.u" #bits, i32, i##bits) FORM1("bfind.shiftamt.u" #bits, i32, i##bits) \
  FORM1("bfind.s" #bits, i32, i##bits) FORM1("bfind.shiftamt.s" #bits, i32, i##bits) \
  EXTRACT("bfe.u" #bits, i##bits) EXTRACT("bfe.s" #bits, i##bits) \
  PTX3("bfi.b" #bits, ".reg .b32 at, n; bfe.u32 n, %3, 8, 6; bfe.u32 at, %3, 0, 7;" \
       "bfi.b" #bits " %0, %1, %2, at, n;", i##bits, i##bits, i##bits, i32)
#define EXTRACT(opcode, kind) \
  PTX3(opcode, \
       ".reg .b32 at, n; and.b32 at, %2, 255; and.b32 n, %3, 255;" opcode " %0, %1, at, n;", \
       kind, kind, count, count)

__device__ void fields(Run& run) {
  FIELDS(32) FIELDS(64)
  FORM2("bmsk.wrap.b32", i32, count, count) FORM2("bmsk.clamp.b32", i32, count, count)
  SHIFT("szext.wrap.u32", i32) SHIFT("szext.wrap.s32", i32) SHIFT("szext.clamp.u32", i32)
  SHIFT("szext.clamp.s32", i32)
  PTX3("fns.b32",
       ".reg .b32 at, n; and.b32 at, %2, 31; rem.s32 n, %3, 12; fns.b32 %0, %1, at, n;",
       i32, i32, count, i32)
  TERNARY("prmt.b32", i32) TERNARY("prmt.b32.f4e", i32) TERNARY("prmt.b32.b4e", i32)
  TERNARY("prmt.b32.rc8", i32)
  TERNARY("prmt.b32.ecl", i32) TERNARY("prmt.b32.ecr", i32) TERNARY("prmt.b32.rc16", i32)
}

#define DOT(name) \
  TERNARY(name ".u32.u32", i32) TERNARY(name ".u32.s32", i32) TERNARY(name ".s32.u32", i32) \
  TERNARY(name ".s32.s32", i32)
#define VIDEO(form, name) \
  form(name ".u32.u32.u32", i32) form(name ".s32.s32.s32", i32) \
  form(name ".u32.u32.u32.sat", i32) form(name ".s32.s32.s32.sat", i32) \
  form(name ".u32.s32.u32.sat", i32) \
  TERNARY(name ".u32.u32.u32.add", i32) TERNARY(name ".s32.s32.s32.add", i32)
#define EACH_VIDEO(name) VIDEO(BINARY, name) VIDEO(TERNARY, name "2") VIDEO(TERNARY, name "4")
#define VIDEO_SET(relation) \
  BINARY("vset.s32.u32" relation, i32) TERNARY("vset2.s32.s32" relation, i32) \
  TERNARY("vset4.u32.u32" relation, i32)
#define VIDEO_SHIFT(name) \
  SHIFT(name ".u32.u32.u32.wrap", i32) SHIFT(name ".s32.s32.u32.clamp", i32) \
  FORM3(name ".u32.u32.u32.clamp.add", i32, i32, count, i32)

__device__ void packed(Run& run) {
  DOT("dp4a") DOT("dp2a.lo") DOT("dp2a.hi")
  EACH_VIDEO("vadd") EACH_VIDEO("vsub") EACH_VIDEO("vabsdiff") EACH_VIDEO("vmin") EACH_VIDEO("vmax")
  VIDEO(TERNARY, "vavrg2") VIDEO(TERNARY, "vavrg4")
  VIDEO_SET(".eq") VIDEO_SET(".ne") VIDEO_SET(".lt") VIDEO_SET(".le") VIDEO_SET(".gt")
  VIDEO_SET(".ge")
  TERNARY("vset4.s32.s32.lt.add", i32) TERNARY("vmin.s32.s32.s32.min", i32)
  TERNARY("vmax.u32.u32.u32.max", i32)
  VIDEO_SHIFT("vshl") VIDEO_SHIFT("vshr")
}

#define SELECT(opcode, kind) \
  PTX3(opcode, ".reg .pred p; setp.lt.s32 p, %3, 0;" opcode " %0, %1, %2, p;", kind, kind, kind, \
       i32)

__device__ void comparisons(Run& run) {
  EACH_WIDTH(SETP, "setp.eq") EACH_WIDTH(SETP, "setp.ne")
  EACH_INTEGER(SETP, "setp.lt") EACH_INTEGER(SETP, "setp.le") EACH_INTEGER(SETP, "setp.gt")
  EACH_INTEGER(SETP, "setp.ge")
  SETP("setp.lo.u32", i32) SETP("setp.ls.u16", i16) SETP("setp.hi.u64", i64)
  SETP("setp.hs.u32", i32)
  SETP_WITH("setp.lt.s32", "p|q, %1, %2", i32) SETP_WITH("setp.le.and.u64", "p|q, %1, %2, c", i64)
  SETP_WITH("setp.gt.or.s16", "p|q, %1, %2, !c", i16)
  SETP_WITH("setp.ne.xor.b32", "p, %1, %2, c", i32)
  FORM2("set.lt.u32.s16", i32, i16, i16) FORM2("set.ge.s32.u64", i32, i64, i64)
  FORM2("set.gt.f32.s32", f32, i32, i32)
  EACH_WIDTH(SELECT, "selp")
  FORM3("slct.b16.s32", i16, i16, i16, i32) TERNARY("slct.u32.s32", i32)
  FORM3("slct.b64.s32", i64, i64, i64, i32)
}  // clang-format on

__global__ void all_forms(Run run) {
  arithmetic(run);
  carries(run);
  logic(run);
  fields(run);
  packed(run);
  comparisons(run);
}

int main(int argc, char** argv) {
  return check_forms(argc, argv, all_forms,
                     {
#include "digests/integer_instructions.inc"
                     });
}
