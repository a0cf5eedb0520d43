#include "host_and_device.h"

#include <map>
#include <set>
#include <vector>

#include "definitions.h"
#include "syntax.h"

namespace cudasim::compiler {
namespace {

using Kind = Definition::Kind;

// Writes tokens from either version, with a line marker wherever the place changes.
class Printer {
 public:
  void print(const Code& code, Range range) {
    for (Index i = range.begin; i < range.end; ++i) {
      const Token& token = code[i];
      const std::string& path = code.files()[token.file].path;
      if (token.line != line_ || path != path_ || token.from_system_header != in_system_header_) {
        text_ += "\n# " + std::to_string(token.line) + ' ' + quote_path(path);
        text_ += token.from_system_header ? " 3\n" : "\n";
        path_ = path;
        line_ = token.line;
        in_system_header_ = token.from_system_header;
      } else if (i == range.begin || !token.gap.empty()) {
        text_ += ' ';
      }
      text_ += token.text;
      if (token.kind == TokenKind::directive || token.text.find('\n') != token.text.npos) {
        line_ = none;
      }
    }
  }

  void print(const std::string& text) { text_ += ' ' + text; }
  std::string finish() { return std::move(text_) + '\n'; }

 private:
  std::string text_, path_;
  int line_ = none;
  bool in_system_header_ = false;
};

Range head_of(const Definition& definition) {
  return {definition.range.begin, definition.body == none ? definition.range.end : definition.body};
}

Range whole_block(const Code& code, Index brace) { return {brace, code.next(brace)}; }

bool has(const Code& code, const Definition& definition, std::string_view qualifier) {
  return code.find(head_of(definition), {qualifier}) != none;
}

bool runs_on_device(const Code& code, const Definition& definition) {
  return has(code, definition, "__device__") || has(code, definition, "__global__");
}

bool runs_on_host(const Code& code, const Definition& definition) {
  return has(code, definition, "__host__") || !runs_on_device(code, definition);
}

// The name that a variable, typedef or alias declares; empty for anything else.
std::string declared_name(const Code& code, const Definition& definition) {
  const auto variables = parse_variables(code, definition.range.begin);
  if (definition.kind != Kind::other || !variables) return "";
  return code.spelling(variables->declarators.front().name);
}

struct DeviceLambda {
  Index body;
  bool runs_on_host;
};

std::vector<DeviceLambda> device_lambdas(const Code& code, Range range) {
  std::vector<DeviceLambda> lambdas;
  for (Index i = range.begin; i < range.end; ++i) {
    if (!code.is(i, "__device__") || !qualifies_lambda(code, i)) continue;
    const Index body = function_body(code, i);
    if (body == none) continue;
    lambdas.push_back({body, code.is(i - 1, "__host__") || code.is(i + 1, "__host__")});
    i = code.partner(body);
  }
  return lambdas;
}

using ByKey = std::map<std::string_view, const Definition*>;

ByKey by_key(const std::vector<Definition>& definitions) {
  ByKey index;
  for (const Definition& definition : definitions) index[definition.key] = &definition;
  return index;
}

class Merger {
 public:
  Merger(const Code& host, const Code& device) : host_(host), device_(device) {}

  std::string run() {
    merge_scope({0, host_.size()}, {0, device_.size()});
    return printer_.finish();
  }

 private:
  // Keeps both versions' order, so that everything is still declared before it is used.
  void merge_scope(Range host_range, Range device_range) {
    const auto hosts = split_definitions(host_, host_range);
    const auto devices = split_definitions(device_, device_range);
    const ByKey on_host = by_key(hosts), on_device = by_key(devices);
    refuse_two_meanings(hosts, devices, on_host, on_device);

    std::set<std::string_view> merged;
    auto next_device = devices.begin();
    const auto print_device_only = [&] {
      for (; next_device != devices.end(); ++next_device) {
        if (merged.count(next_device->key)) continue;
        if (on_host.count(next_device->key)) break;
        printer_.print(device_, next_device->range);
      }
    };
    for (const Definition& definition : hosts) {
      const auto twin = on_device.find(definition.key);
      if (twin == on_device.end()) {
        print_host_only(definition);
        continue;
      }
      print_device_only();
      merge_definition(definition, *twin->second);
      merged.insert(definition.key);
    }
    print_device_only();
  }

  void refuse_two_meanings(const std::vector<Definition>& hosts,
                           const std::vector<Definition>& devices, const ByKey& on_host,
                           const ByKey& on_device) const {
    std::set<std::string> host_names;
    for (const Definition& definition : hosts) {
      if (!on_device.count(definition.key)) host_names.insert(declared_name(host_, definition));
    }
    for (const Definition& definition : devices) {
      if (on_host.count(definition.key)) continue;
      const std::string name = declared_name(device_, definition);
      if (!name.empty() && host_names.count(name)) refuse(definition.range.begin, "`" + name + "`");
    }
  }

  // Device code that the device never sees, such as atomicAdd(double) for old GPUs, is dropped.
  void print_host_only(const Definition& definition) {
    if (has(host_, definition, "__global__")) {
      throw host_.unsupported(definition.range.begin,
                              "a kernel that __CUDA_ARCH__ hides from the device");
    }
    if (definition.kind == Kind::function && !runs_on_host(host_, definition)) return;
    printer_.print(host_, definition.range);
  }

  void merge_definition(const Definition& host, const Definition& device) {
    if (host.kind != device.kind || host.kind == Kind::other || same(host.range, device.range)) {
      printer_.print(device_, device.range);
    } else if (host.kind == Kind::function) {
      merge_function(host, device);
    } else {
      if (has(host_, host, "enum")) refuse(device.range.begin, "an enum");
      printer_.print(host_, {host.range.begin, host.body + 1});
      merge_scope({host.body + 1, host_.partner(host.body)},
                  {device.body + 1, device_.partner(device.body)});
      printer_.print(host_, {host_.partner(host.body), host.range.end});
    }
  }

  void merge_function(const Definition& host, const Definition& device) {
    const Range host_body = whole_block(host_, host.body),
                device_body = whole_block(device_, device.body);
    // While it is compiling, nothing can tell which side a call is on.
    if (has(host_, host, "constexpr") && runs_on_host(host_, host) &&
        !same(host_body, device_body)) {
      refuse(device.range.begin, "a constexpr function");
    }
    if (!runs_on_device(device_, device)) {
      printer_.print(host_, head_of(host));
      merge_host_body(host_body, device_body);
    } else if (!runs_on_host(host_, host) || same(host_body, device_body)) {
      printer_.print(device_, device.range);
    } else {
      printer_.print(host_, head_of(host));
      print_both(host_body, device_body);
    }
  }

  void merge_host_body(Range host, Range device) {
    const auto hosts = device_lambdas(host_, host), devices = device_lambdas(device_, device);
    if (hosts.size() != devices.size()) refuse(device.begin, "a set of __device__ lambdas");
    for (size_t i = 0; i < hosts.size(); ++i) {
      const Range host_body = whole_block(host_, hosts[i].body),
                  device_body = whole_block(device_, devices[i].body);
      printer_.print(host_, {host.begin, host_body.begin});
      if (hosts[i].runs_on_host && !same(host_body, device_body)) {
        print_both(host_body, device_body);
      } else {
        printer_.print(device_, device_body);
      }
      host.begin = host_body.end;
    }
    printer_.print(host_, host);
  }

  void print_both(Range host_body, Range device_body) {
    printer_.print("{ if (::cudasim::on_device())");
    printer_.print(device_, device_body);
    printer_.print("else");
    printer_.print(host_, host_body);
    printer_.print("}");
  }

  bool same(Range host, Range device) const {
    if (host.end - host.begin != device.end - device.begin) return false;
    for (Index offset = 0; offset < host.end - host.begin; ++offset) {
      if (host_[host.begin + offset].text != device_[device.begin + offset].text) return false;
    }
    return true;
  }

  [[noreturn]] void refuse(Index in_device, const std::string& what) const {
    throw device_.unsupported(in_device,
                              what + " that __CUDA_ARCH__ makes differ between host and device");
  }

  const Code& host_;
  const Code& device_;
  Printer printer_;
};

}  // namespace

std::string merge_host_and_device(const Code& host, const Code& device) {
  return Merger(host, device).run();
}

}  // namespace cudasim::compiler
