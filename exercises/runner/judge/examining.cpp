#include "runner/judge/examining.hpp"

#include <random>

#include "grader/protocol.hpp"

namespace runner {
namespace {

namespace protocol = grader::protocol;

constexpr double slowdown_of_tracing = 3;

std::uint64_t random_key() {
  std::random_device device;
  return std::uint64_t{device()} << 32 | device();
}

// One run of the program.
class Sitting {
 public:
  Sitting(const Answer& answer, Stage& stage) : answer_(answer), stage_(stage) {}

  // Returns the case to go on with in another process, if there is a point in that.
  std::optional<size_t> run(const fs::path& program, Extent extent, size_t first_case,
                            const fs::path& trace = {}) {
    const protocol::Request request{key_, extent == Extent::every_case,
                                    static_cast<std::uint32_t>(first_case), !trace.empty()};
    const Channel channel{protocol::channel,
                          std::string(reinterpret_cast<const char*>(&request), sizeof request),
                          [&](const std::string& packet) { return take_packet(packet); }};
    const auto take_line = [&](const std::string& line) {
      step().printed.add(answer_.with_own_names(line));
    };
    stage_.steps.emplace_back();  // for what happens before main()
    Job job{{program}, answer_.scratch_folder(), seconds_for_a_case(), take_line, channel};
    if (request.is_for_trace) {
      job.command = {"env", "CUDASIM_TRACE=" + trace.string(), program};
      job.seconds *= slowdown_of_tracing;
    }
    const Ending ending = supervise(job);

    // Once a case is wrong, the grader only looks for the cause. It may crash at that.
    const bool ends_well = passed_ && (!*passed_ || ending.succeeded());
    if (!ends_well && stage_.obstacle.empty() && step().values != Step::Values::wrong) {
      step().ending = ending;
    }
    if (passed_ == false && !stage_.first_failure()) step().ending = ending;

    const bool goes_on = extent == Extent::every_case && stage_.obstacle.empty() && next_case_ &&
                         *next_case_ < stage_.cases && ending.how != Ending::How::out_of_time &&
                         ending.how != Ending::How::out_of_memory;
    return goes_on ? next_case_ : std::nullopt;
  }

 private:
  Step& step() { return stage_.steps.back(); }

  // Returns true where a new step begins.
  bool take_packet(const std::string& packet) {
    const std::optional<protocol::Record> record = protocol::decode(packet, key_);
    if (!record) {
      stage_.refusal = {Refusal::Kind::forged_record};
      return false;
    }
    const std::string text = answer_.with_own_names(record->text);
    switch (record->kind) {
      case protocol::Kind::plan:
        stage_.cases = static_cast<size_t>(record->value);
        break;
      case protocol::Kind::case_started:
        next_case_ = static_cast<size_t>(record->value) + 1;
        stage_.steps.push_back({text, /*is_case=*/true});
        return true;
      case protocol::Kind::check_started:
        stage_.steps.push_back({text});
        return true;
      case protocol::Kind::problem:
        step().problems.push_back(text);
        break;
      case protocol::Kind::finding:
        step().findings.push_back(text);
        break;
      case protocol::Kind::limit:
        step().limits.push_back({record->name, record->value, record->bound, text});
        break;
      case protocol::Kind::likely_cause:
        step().likely_cause += text;
        break;
      case protocol::Kind::time:
        step().milliseconds += record->value;
        break;
      case protocol::Kind::case_right:
        step().values = Step::Values::right;
        break;
      case protocol::Kind::case_wrong:
        step().values = Step::Values::wrong;
        break;
      case protocol::Kind::cannot_run:
        stage_.obstacle = text;
        break;
      case protocol::Kind::end:
        passed_ = record->value == 1;
        stage_.steps.emplace_back().is_after_the_end = true;
        return true;
    }
    return false;
  }

  const Answer& answer_;
  Stage& stage_;
  const std::uint64_t key_ = random_key();
  std::optional<size_t> next_case_;
  std::optional<bool> passed_;  // as the last record says
};

}  // namespace

double seconds_for_a_case() {
  const std::string text = environment("LADDER_TIME_LIMIT");
  if (text.empty()) return 10;
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end == '\0' && seconds > 0) return seconds;
  throw BadInput("LADDER_TIME_LIMIT is '" + text + "', not a number of seconds");
}

void examine(const fs::path& program, const Answer& answer, Extent extent, Stage& stage) {
  for (std::optional<size_t> next_case = 0; next_case;) {
    next_case = Sitting(answer, stage).run(program, extent, *next_case);
  }
}

void trace_case(const fs::path& program, const Answer& answer, size_t number, const fs::path& page,
                Stage& stage) {
  Sitting(answer, stage).run(program, Extent::to_first_failure, number, page);
}

}  // namespace runner
