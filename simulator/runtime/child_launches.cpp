#include "runtime/child_launches.h"

#include "isa/memory.h"
#include "runtime/api_call.h"
#include "runtime/kernels.h"

namespace cudasim {
namespace {

using Given = std::vector<std::uint64_t>;

struct DeviceThread {
  std::vector<Given> configurations;  // the arguments of __cudasim_configure_launch
  cudaError_t error = cudaSuccess;
  std::optional<RefusedLaunch> unnoticed;
};

// A part of a grid: what its threads have left behind.
struct Offspring {
  std::vector<TaskHandle> children, tails;
  std::map<std::pair<Address, std::uint32_t>, TaskHandle>
      last_in_stream;                                             // each block has its null stream
  std::map<std::pair<std::uint32_t, int>, DeviceThread> threads;  // by block and thread
  Address next_stream = 0x100;
};

Offspring& offspring_of(const Warp& warp) { return warp.block.grid.part<Offspring>(); }

DeviceThread& thread_of(const Warp& warp, int lane) {
  return offspring_of(warp).threads[{warp.block.serial, warp.thread_number(lane)}];
}

class Family final : public Work {
 public:
  Family(Task& task, const Launch& launch) : grid_(machine(), task, launch) {}

  Progress advance() override {
    try {
      const Progress progress = grid_.advance();
      if (progress == Progress::finished) start_offspring();
      return progress;
    } catch (const ptx::SyntaxError& error) {
      unsupported(error.what());
    }
  }
  bool is_hopeless() override { return grid_.is_hopeless(); }
  void give_up() override { grid_.give_up(); }

 private:
  void start_offspring() {
    const bool is_child = grid_.task.origin.parent != nullptr;
    if (!is_child && !grid_.part_if_made<Offspring>()) return;
    const Offspring& offspring = grid_.part<Offspring>();
    for (const auto& [number, thread] : offspring.threads) {
      if (thread.unnoticed) print_unnoticed_refusal(*thread.unnoticed);
    }

    // A child keeps its place among the pending ones until its own children have finished.
    TaskQueue& tasks = machine().tasks;
    auto last = std::make_shared<Task>();
    last->before = grid_.task.after;
    last->start = [is_child, device = grid_.device()](Task&) {
      context_of(device).pending_children -= is_child;
      return nullptr;
    };
    for (const TaskHandle& child : offspring.children) tasks.make_wait(last, child);
    tasks.add(last);
    for (const TaskHandle& tail : offspring.tails) {
      tasks.make_wait(tail, std::exchange(last, tail));
      tasks.add(tail);
    }
    tasks.make_wait(grid_.record->task, last);
    std::for_each(offspring.children.rbegin(), offspring.children.rend(),
                  [&](const TaskHandle& child) { tasks.add(child); });
  }

  Grid grid_;
};

// `word_of` gives a word of the parameter of that number.
void launch_child(
    Warp& warp, int lane, Address address,
    const std::function<std::uint32_t(std::size_t number, std::uint32_t word)>& word_of) {
  DeviceThread& thread = thread_of(warp, lane);
  Function* function = machine().program.function_at(address);
  if (!function || !function->source.is_kernel || thread.configurations.empty()) {
    thread.error = cudaErrorInvalidDeviceFunction;
    return;
  }
  const Given given = thread.configurations.back();
  thread.configurations.pop_back();
  const Grid& parent = warp.block.grid;
  Launch launch{machine().program.kernel(*function, parent.device()),
                dim3(given[0], given[1], given[2]), dim3(given[3], given[4], given[5]), given[6]};

  Context& context = context_of(parent.device());
  std::optional<LaunchRefusal> refusal = check_launch(launch);
  if (!refusal &&
      context.pending_children >= context.limits[cudaLimitDevRuntimePendingLaunchCount]) {
    refusal = {cudaErrorLaunchPendingCountExceeded,
               "more launches are pending than cudaLimitDevRuntimePendingLaunchCount allows"};
  }
  if (refusal) {
    thread.error = refusal->error;
    thread.unnoticed = {warp.location(), refusal->reason};
    return;
  }
  const std::vector<ptx::Body::Span>& parameters = function->body().parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    launch.parameters.resize(parameters[i].begin / 4);
    for (std::uint32_t word = 0; 4 * word < parameters[i].size; ++word)
      launch.parameters.push_back(word_of(i, word));
  }

  Operation operation = operation_for(launch);
  operation.device = parent.device();
  operation.where = warp.location();
  const auto stream = reinterpret_cast<cudaStream_t>(given[7]);
  Task::Origin origin;
  origin.parent = &parent.task;
  origin.is_tail = stream == cudaStreamTailLaunch;
  const TaskHandle child = task_for(operation, origin);
  child->before = history_of(warp, only_lane(lane)).seen;
  child->before.join(parent.task.before);
  ++context.pending_children;

  Offspring& offspring = offspring_of(warp);
  (origin.is_tail ? offspring.tails : offspring.children).push_back(child);
  if (origin.is_tail || stream == cudaStreamFireAndForget) return;
  const bool is_blocks_own = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  TaskHandle& last =
      offspring.last_in_stream[is_blocks_own ? std::pair(Address{0}, warp.block.serial)
                                             : std::pair(given[7], 0u)];
  machine().tasks.make_wait(child, std::exchange(last, child));
}

std::uint64_t configure_launch(Warp& warp, int lane, const Given& given) {
  thread_of(warp, lane).configurations.push_back(given);
  return 0;
}

// Newer clangs lay the arguments out themselves, with no room left between small ones.
std::uint64_t launch_packed(Warp& warp, int lane, const Given& given) {
  const Function* function = machine().program.function_at(given[0]);
  launch_child(warp, lane, given[0], [&](std::size_t number, std::uint32_t word) {
    std::size_t begin = 0, end = 0;
    for (std::size_t i = 0; i <= number; ++i) {
      begin = round_up(end, function->source.parameters[i].alignment);
      end = begin + function->source.parameters[i].size;
    }
    std::uint32_t value = 0;
    for (std::size_t byte = 4 * std::size_t{word};
         byte < std::min(4 * std::size_t{word} + 4, end - begin); ++byte) {
      value |= std::uint32_t(load_for_lane(warp, lane, given[1] + begin + byte, 1)) << byte % 4 * 8;
    }
    return value;
  });
  return 0;
}

std::uint64_t last_error_of_thread(Warp& warp, int lane, const Given& given) {
  DeviceThread& thread = thread_of(warp, lane);
  thread.unnoticed.reset();
  return given[0] ? std::exchange(thread.error, cudaSuccess) : thread.error;
}

std::uint64_t create_stream(Warp& warp, int lane, const Given& given) {
  store_for_lane(warp, lane, given[0], sizeof(Address), offspring_of(warp).next_stream++);
  return cudaSuccess;
}

struct ErrorTexts : std::map<const char*, Address> {};

std::uint64_t error_text(Warp&, int, const Given& given) {
  const char* text = given[1] ? cudaGetErrorName(cudaError_t(given[0]))
                              : cudaGetErrorString(cudaError_t(given[0]));
  Address& copy = machine().part<ErrorTexts>()[text];
  if (!copy) {
    Region& region = *machine().memory.allocate(std::strlen(text) + 1, MemorySpace::constant);
    region.name = "an error's text";
    copy = address_of(std::strcpy(region.data, text));
  }
  return copy;
}

std::uint64_t get_device(Warp& warp, int lane, const Given& given) {
  store_for_lane(warp, lane, given[0], sizeof(int), warp.block.grid.device());
  return cudaSuccess;
}

std::uint64_t get_device_attribute(Warp& warp, int lane, const Given& given) {
  int value = 0;
  const cudaError_t error = get_attribute(value, cudaDeviceAttr(given[1]), int(given[2]));
  if (!error) store_for_lane(warp, lane, given[0], sizeof value, value);
  return error;
}

}  // namespace

Operation operation_for(const Launch& launch) {
  const std::string& name = launch.kernel.name;
  return {cudaGraphNodeTypeKernel, name, "kernel `" + name + "`",
          [launch](Task& task) { return std::make_unique<Family>(task, launch); }};
}

Action serve_device_runtime(std::string_view name, const Call& call) {
  if (name == "__cudasim_configure_launch") return serve_lane_by_lane(call, 8, configure_launch);
  if (name == "__cudasim_packed_launch") return serve_lane_by_lane(call, 2, launch_packed);
  if (name == "__cudasim_last_error") return serve_lane_by_lane(call, 1, last_error_of_thread);
  if (name == "__cudasim_create_stream") return serve_lane_by_lane(call, 1, create_stream);
  if (name == "__cudasim_error_text") return serve_lane_by_lane(call, 2, error_text);
  if (name == "cudaGetDevice") return serve_lane_by_lane(call, 1, get_device);
  if (name == "cudaDeviceGetAttribute") return serve_lane_by_lane(call, 3, get_device_attribute);
  if (name.rfind("__cudasim_launch", 0) != 0) return nullptr;
  return action([given = call.arguments](Warp& warp, Lanes lanes) {
    for (const int lane : each(lanes)) {
      launch_child(warp, lane, warp.get<Address>(given.at(0), lane),
                   [&](std::size_t number, std::uint32_t word) {
                     return warp.rows(given.at(number + 1))[word][lane];
                   });
    }
  });
}

}  // namespace cudasim
