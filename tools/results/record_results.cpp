// record_results TARGETS.tsv DESTINATION [LESSON.json...]
//
// Merges lessons' results into one file for their GPU, and writes the same figures beside it as a
// Markdown page. DESTINATION is a .json file, or a folder in which the GPU's name chooses the file.

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "common/files.hpp"
#include "common/formats/plain_text.hpp"
#include "common/status.hpp"
#include "common/text.hpp"

namespace {

using Json = nlohmann::ordered_json;
using ladder::format;

constexpr size_t most_file_bytes = size_t{1} << 26;

Json read_results(const std::string& path) {
  Json results =
      Json::parse(ladder::read_text(path, most_file_bytes), nullptr, /*allow_exceptions=*/false);
  if (!results.is_object() || !results["gpu"].is_string() || !results["rows"].is_array()) {
    throw ladder::BadInput(path + " is not a results file; move it away or pass another --output");
  }
  return results;
}

// "NVIDIA H100 80GB HBM3" gives "h100", and "NVIDIA GeForce RTX 4070 Ti" gives "rtx4070ti".
std::string short_name(std::string gpu) {
  for (char& letter : gpu) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : ' ';
  }
  std::istringstream words(gpu);
  std::string name;
  for (std::string word; words >> word;) {
    if (word == "nvidia" || word == "geforce" || word == "tesla") continue;
    const bool has_model_number = name.find_first_of("0123456789") != std::string::npos;
    if (has_model_number && word != "ti" && word != "super" && word != "laptop") break;
    name += word;
  }
  return name;
}

// A lesson's new rows replace its old ones. Each row keeps the commit and toolkit that measured it.
void merge(Json& all, const Json& run) {
  if (all.is_null())
    all = {{"gpu", run["gpu"]}, {"toolkit", ""}, {"commit", ""}, {"rows", Json::array()}};
  if (all["gpu"] != run["gpu"]) {
    throw ladder::BadInput(format("the results so far are from %s, not %s; pass another --output",
                                  all["gpu"].dump().c_str(), run["gpu"].dump().c_str()));
  }
  if (run["rows"].empty()) return;
  std::vector<Json> rows;
  for (const Json& row : all["rows"]) {
    if (row.at("lesson") != run["rows"][0].at("lesson")) rows.push_back(row);
  }
  for (Json row : run["rows"]) {
    for (const char* field : {"toolkit", "commit"}) all[field] = row[field] = run.at(field);
    rows.push_back(row);
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Json& a, const Json& b) { return a.at("lesson") < b.at("lesson"); });
  all["rows"] = rows;
}

// One row a line, so that a new run makes a readable diff.
std::string json_text(Json all) {
  std::string rows;
  for (const Json& row : all["rows"]) rows += (rows.empty() ? "\n" : ",\n") + row.dump();
  all.erase("rows");
  std::string head = all.dump();
  head.pop_back();
  return head + ",\"rows\":[" + rows + "\n]}\n";
}

std::string text(const Json& row, const char* field) { return row.at(field).get<std::string>(); }
double milliseconds(const Json& row) { return row.at("median_ms").get<double>(); }
bool is_timed(const Json& row) {
  return row.at("verified") == true && !row.at("median_ms").is_null();
}

std::string rate_text(const Json& row) {
  const auto rate = row.at("rate").get<double>();
  return format("%.*f %s", rate < 10 ? 3 : rate < 1000 ? 1 : 0, rate, text(row, "unit").c_str());
}

// What counts at one size: the fastest baseline, and the step `chosen`, or else the fastest.
struct Contest {
  const Json *baseline = nullptr, *ours = nullptr;

  void enter(const Json& row) {
    const auto rank = [](const Json& each) {
      return std::pair(each.at("step") != "chosen", milliseconds(each));
    };
    const Json*& best = row.at("baseline") == true ? baseline : ours;
    if (best == nullptr || rank(row) < rank(*best)) best = &row;
  }

  double ratio() const { return milliseconds(*baseline) / milliseconds(*ours); }
};

// One for each size, the worst first. None if a size lacks a side, as when its step was wrong.
std::vector<Contest> contests_of(const std::string& experiment, const Json& rows) {
  std::map<std::string, Contest> by_size;
  for (const Json& row : rows) {
    if (row.at("experiment") != experiment) continue;
    Contest& contest = by_size[text(row, "size")];
    if (is_timed(row)) contest.enter(row);
  }
  std::vector<Contest> contests;
  for (const auto& [size, contest] : by_size) {
    if (contest.baseline == nullptr || contest.ours == nullptr) return {};
    contests.push_back(contest);
  }
  std::sort(contests.begin(), contests.end(),
            [](const Contest& a, const Contest& b) { return a.ratio() < b.ratio(); });
  return contests;
}

std::string worst_size(const std::vector<Contest>& contests) {
  std::string size = text(*contests.front().ours, "size");
  if (contests.size() == 1) return size;
  double logarithms = 0;
  for (const Contest& contest : contests) logarithms += std::log(contest.ratio());
  return format("%s: the worst of %zu, whose geometric mean is %.3f", size.c_str(), contests.size(),
                std::exp(logarithms / static_cast<double>(contests.size())));
}

std::string targets_table(const Json& rows, const std::string& targets_path) {
  std::string table =
      "| Experiment | Size | Baseline | Our step | Ratio | Must | Aim | |\n"
      "|---|---|---|---|--:|--:|--:|---|\n";
  std::istringstream targets(ladder::read_text(targets_path, most_file_bytes));
  std::string experiment;
  std::getline(targets, experiment);  // the column names
  for (double must = 0, aim = 0; targets >> experiment >> must >> aim;) {
    const std::vector<Contest> contests = contests_of(experiment, rows);
    if (contests.empty()) continue;
    const Json &baseline = *contests.front().baseline, &ours = *contests.front().ours;
    const double ratio = contests.front().ratio();
    const char* outcome = ratio >= aim ? "aim met" : ratio >= must ? "met" : "not met";
    table += format("| %s | %s | %s, %s | %s, %s | %.3f | %.2f | %.2f | %s |\n", experiment.c_str(),
                    worst_size(contests).c_str(), text(baseline, "step").c_str(),
                    rate_text(baseline).c_str(), text(ours, "step").c_str(),
                    rate_text(ours).c_str(), ratio, must, aim, outcome);
  }
  return table;
}

std::string lesson_tables(const Json& rows) {
  std::string page, lesson, title;
  const Json* first_timed = nullptr;
  for (const Json& row : rows) {
    if (text(row, "lesson") != lesson) {
      lesson = text(row, "lesson");
      page += "\n## Lesson " + lesson + "\n";
    }
    const std::string row_title =
        "`" + text(row, "experiment") + "`, " + text(row, "size") +
        (row.value("cached", false) ? " (cached: all or most fits in L2)" : "");
    if (row_title != title) {
      title = row_title;
      first_timed = nullptr;
      page +=
          "\n" + title + "\n\n| Step | ms | Rate | Against the first row |\n|---|--:|--:|--:|\n";
    }
    page += "| " + text(row, "step") + (row.at("baseline") == true ? " (baseline)" : "");
    if (!is_timed(row)) {
      page += row.at("verified") == true ? " | not timed | | |\n" : " | wrong result | | |\n";
      continue;
    }
    if (first_timed == nullptr) first_timed = &row;
    const double ratio = milliseconds(*first_timed) / milliseconds(row);
    page += format(" | %.4f | %s | %.*f |\n", milliseconds(row), rate_text(row).c_str(),
                   ratio < 0.1 ? 4 : 2, ratio);
  }
  return page;
}

void record(const std::string& targets_path, std::filesystem::path destination,
            const std::vector<std::string>& run_paths) {
  std::vector<Json> runs(run_paths.size());
  std::transform(run_paths.begin(), run_paths.end(), runs.begin(), read_results);
  if (is_directory(destination) && !runs.empty()) {
    destination /= short_name(text(runs[0], "gpu")) + ".json";
  }
  Json all = exists(destination) || runs.empty() ? read_results(destination) : Json();
  for (const Json& run : runs) merge(all, run);

  const std::string targets = targets_table(all["rows"], targets_path);
  const std::string page =
      format(
          "# Results: %s\n\nCUDA %s. `./ladder bench` writes this page from `%s`.\n"
          "[README.md](README.md) gives the method.\n\n## Targets\n\n",
          text(all, "gpu").c_str(), text(all, "toolkit").c_str(), destination.filename().c_str()) +
      targets + lesson_tables(all["rows"]);
  ladder::write_file(destination, json_text(all));
  std::printf("\n%s\nRecorded in %s\n", targets.c_str(), destination.c_str());
  ladder::write_file(destination.replace_extension(".md"), page);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw ladder::BadInput("usage: TARGETS.tsv DESTINATION [LESSON.json...]");
    record(argv[1], argv[2], {argv + 3, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "record_results: error: %s\n", error.what());
    return static_cast<int>(ladder::Status::bad_input);
  }
}
