#include "kernels.h"

#include <map>
#include <set>

#include "launches.h"
#include "syntax.h"

namespace cudasim::compiler {
namespace {

// Inside the lambda, __func__ would be "operator()". Returns the declaration of a stand-in that
// holds the kernel's own name, if the body needs one.
std::string keep_function_name(const Code& code, Index body, const std::string& name,
                               Edits& edits) {
  std::string stand_in;
  for (Index i = body; i < code.partner(body); ++i) {
    if (!code.is(i, name)) continue;
    if (stand_in.empty()) stand_in = edits.fresh_name("function_name");
    edits.replace(i, stand_in);
  }
  return stand_in.empty() ? "" : " static constexpr auto& " + stand_in + " = " + name + ";";
}

std::string max_threads(const Code& code, Range head) {
  const Index bounds = code.find(head, {"__launch_bounds__"});
  if (bounds == none) return "0";
  // The compiler picks out the first bound: a comma here may be a template's.
  return "::cudasim::first_bound" + code.spelling({bounds + 1, code.next(bounds + 1)});
}

Index after_template_arguments(const Code& code, Index name) {
  const bool has_arguments = code.is(name + 1, "<") && !opens_launch(code, name + 1);
  return (has_arguments ? code.closing_angle(name + 1) : name) + 1;
}

Index kernel_name(const Code& code, Index keyword) {
  for (Index i = keyword; i < code.size() && !code.is_any(i, {";", "{"}); i = code.next(i)) {
    if (code.is_word(i) && skip_attribute(code, i) == i &&
        code.is(after_template_arguments(code, i), "("))
      return i;
  }
  return none;
}

// [=] alone would copy what a reference refers to, and the kernel's changes to it would be lost.
std::string reference_captures(const Code& code, Range parameters) {
  std::string captures;
  bool in_default_value = false;
  for (Index i = parameters.begin; i < parameters.end; i = code.next(i)) {
    if (code.is(i, "<") && code.closing_angle(i) != none) i = code.closing_angle(i);
    if (code.is_any(i, {"=", ","})) in_default_value = code.is(i, "=");
    const Index mark = code.is(i, "(") ? i + 1 : i;  // as in int (&row)[4]
    if (in_default_value || !code.is_any(mark, {"&", "&&"})) continue;
    Index name = mark + 1;
    while (code.is_any(name, {"__restrict", ".", "..."})) ++name;
    if (!code.is_word(name)) continue;
    captures += ", &" + std::string(code[name].text);
    if (code.is_any(name - 1, {".", "..."})) captures += "...";
  }
  return captures;
}

// See cudasim/kernel_pointers.h.
std::string register_kernel(const Code& code, Range parameters, const std::string& launch_bound,
                            Edits& edits) {
  if (code.find(parameters, {"auto"}) != none) return "";  // a local class can hold no template

  const std::string start = edits.fresh_name("start"), label = edits.fresh_name("label");
  return " static const void* " + label + " = __extension__ &&" + start +
         "; struct cudasim_kernel { void parameters(" + code.spelling(parameters) +
         "); static const void* inside() { return " + label +
         "; } static int launch_bound() { return " + launch_bound +
         "; } }; (void)::cudasim::Registration<cudasim_kernel>::done; " + start + ":;";
}

}  // namespace

void lower_kernel(const Code& code, Index keyword, Edits& edits) {
  edits.replace(keyword, "__attribute__((noinline, noipa, used))");
  const Index body = function_body(code, keyword);
  if (body == none) return;
  const Range head{declaration_start(code, keyword), body};
  if (code.is_any(keyword + 1, {"int", "float", "double", "bool", "unsigned", "long", "char"})) {
    throw code.error(keyword,
                     "a __global__ function must return void; write results through a pointer");
  }

  std::string prologue, captures;
  if (const Index name = kernel_name(code, keyword); name != none) {
    const Index open = after_template_arguments(code, name);
    const Range parameters{open + 1, code.partner(open)};
    prologue = register_kernel(code, parameters, max_threads(code, head), edits);
    captures = reference_captures(code, parameters);
  }
  for (const char* name : {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}) {
    prologue += keep_function_name(code, body, name, edits);
  }
  if (code.find(head, {"__cluster_dims__"}) != none) {
    prologue += " ::cudasim::unsupported(\"thread block clusters\");";
  }
  edits.insert_after(body, prologue + " ::cudasim::run_kernel(__func__, " +
                               max_threads(code, head) + ", [=" + captures +
                               "]() mutable -> void {");
  edits.insert_after(code.partner(body), "); }");
}

void refuse_plain_calls(const Code& code, const std::vector<Index>& keywords) {
  std::set<Index> declarations;
  std::map<std::string_view, Index> first_call;  // by kernel name
  for (const Index keyword : keywords) {
    const Index name = kernel_name(code, keyword);
    declarations.insert(name);
    first_call[code[name].text] = none;
  }
  for (Index i = 0; i < code.size(); ++i) {
    const auto kernel = first_call.find(code[i].text);
    if (kernel == first_call.end() || declarations.count(i)) continue;
    const Index after = after_template_arguments(code, i);
    if (code.is(after, "(") && declaration_start(code, i) == i) {
      if (kernel->second == none) kernel->second = i;
    } else if (!opens_launch(code, after)) {
      first_call.erase(kernel);  // this may declare a host function of the same name
    }
  }
  for (const auto& [name, call] : first_call) {
    if (call == none) continue;
    throw code.error(call, "a kernel must be launched, not called: write " + std::string(name) +
                               "<<<blocks, threads>>>(...)");
  }
}

}  // namespace cudasim::compiler
