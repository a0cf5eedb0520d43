#include "runner/class/submissions.hpp"

#include <set>

#include "runner/class/names.hpp"

namespace runner {
namespace {

constexpr int most_nested_archives = 3;
constexpr Allowance allowance_of_class{size_t{16} << 30, 1'000'000};

// Leaves out what is hidden, and what a Mac adds.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string name = path.filename();
    if (name[0] != '.' && name != "__MACOSX") entries.push_back(path);
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

bool is_checkout(const fs::path& folder) {
  return is_file(folder / "ladder") && is_folder(folder / "exercises");
}

// Whether Canvas or Moodle has labelled its entries for several students.
bool is_download(const fs::path& folder) {
  std::set<std::string> students;
  std::error_code unreadable;
  for (const fs::path& path : fs::directory_iterator(folder, unreadable)) {
    const auto label = read_label(path.filename(), is_folder(path));
    if (label) students.insert(label->student + '/' + label->id);
  }
  return students.size() > 1;
}

// Zipping a folder puts that folder around the class. One student's work looks much the same.
bool wraps_a_class(const fs::path& folder) {
  if (!is_folder(folder) || is_checkout(folder) || read_label(folder.filename(), true))
    return false;
  const std::vector<fs::path> entries = entries_of(folder);
  const bool is_one_checkout = entries.size() == 1 && is_checkout(entries[0]);
  const auto is_students = [](const fs::path& path) {
    return is_folder(path) ? path.filename() != "work"
                           : is_archive(path) || read_label(path.filename(), false);
  };
  const auto is_own_work = [&](const fs::path& path) {
    return !is_students(path) && (is_folder(path) || is_cuda_file(path));
  };
  return !is_one_checkout && std::count_if(entries.begin(), entries.end(), is_students) >
                                 std::count_if(entries.begin(), entries.end(), is_own_work);
}

}  // namespace

std::vector<Student> Submissions::find_class(const fs::path& source, const fs::path& ignored) {
  fs::path folder = source;
  std::string prefix;
  if (!is_folder(source)) {
    folder = new_folder();
    Allowance allowance = allowance_of_class;
    try {
      unpack(source, folder, allowance);
    } catch (const BadInput& error) {
      throw BadInput("'" + source.string() +
                     "' is not a folder, and cannot be unpacked: " + error.what());
    }
    if (const auto entries = entries_of(folder); entries.size() == 1 && wraps_a_class(entries[0])) {
      folder = entries[0];
      prefix = folder.filename().string() + '/';
    }
  }
  share_out(folder, prefix, ignored, /*may_hold_downloads=*/true);

  std::vector<Student> students;
  for (const auto& [key, owner] : owners_) {
    if (owner.is_student) students.push_back(owner.student);
  }
  return students;
}

Student Submissions::find_one(const fs::path& folder) {
  Owner only;
  take_folder({folder, "", ""}, folder, only);
  return only.student;
}

void Submissions::share_out(const fs::path& folder, const std::string& prefix,
                            const fs::path& ignored, bool may_hold_downloads) {
  struct Bundle {
    Item item;
    fs::path folder;
    Owner* owner;
  };
  std::vector<Bundle> bundles;
  for (const fs::path& path : entries_of(folder)) {
    const std::string name = path.filename();
    const Item item{path, prefix + name, ""};
    if (is_same_place(path, ignored)) continue;
    if (const auto label = read_label(name, is_folder(path))) {
      take({path, item.name, label->own_name}, owner(label->student, label->id));
    } else if (is_folder(path)) {
      bundles.push_back({item, path, &owner(name, "")});
    } else if (is_archive(name) && is_file(path)) {
      Owner& its_owner = owner(without_archive_suffix(name), "");
      bundles.push_back({{path, item.name, "", 1}, unpacked(item, its_owner), &its_owner});
    } else if (is_cuda_file(name)) {
      take({path, item.name, name}, owner(path.stem(), ""));
    }
  }

  // Each is a student's, unless all of them are downloads: one for each assignment, say.
  const auto holds_a_class = [](const Bundle& bundle) {
    return bundle.owner->student.strays.empty() && is_download(bundle.folder);
  };
  if (may_hold_downloads && std::all_of(bundles.begin(), bundles.end(), holds_a_class)) {
    for (const Bundle& bundle : bundles) bundle.owner->is_student = false;
    for (const Bundle& bundle : bundles) {
      share_out(bundle.folder, bundle.item.name + '/', ignored, false);
    }
  } else {
    for (const Bundle& bundle : bundles) take_folder(bundle.item, bundle.folder, *bundle.owner);
  }
}

Submissions::Owner& Submissions::owner(const std::string& name, const std::string& id) {
  Owner& found = owners_.try_emplace({name, id}, Owner{{name, id}}).first->second;
  found.is_student = true;
  return found;
}

void Submissions::take(const Item& item, Owner& owner) {
  if (belongs_to_course(item)) return;
  if (is_folder(item.path)) {
    if (fs::is_symlink(item.path)) {
      owner.student.strays.push_back(item.name + " is a link to a folder, and is not followed.");
    } else {
      take_folder(item, item.path, owner);
    }
  } else if (is_archive(item.name) && is_file(item.path)) {
    Item inner = item;
    ++inner.archives_around;
    inner.checkout.clear();
    take_folder(inner, unpacked(item, owner), owner);
  } else {
    take_file(item, owner.student);
  }
}

// `folder` is the item itself, or what it unpacks to.
void Submissions::take_folder(const Item& item, const fs::path& folder, Owner& owner) {
  Item inner = item;
  if (const Match match = match_exercise(item.own_name, catalogue_); match.is_exact) {
    inner.named_by_folder = match.exercise;
  }
  if (is_checkout(folder)) inner.checkout = folder;
  std::vector<fs::path> entries;
  try {
    entries = entries_of(folder);
  } catch (const fs::filesystem_error& error) {
    owner.student.strays.push_back(item.name + " cannot be read: " + error.code().message() + '.');
  }
  for (const fs::path& path : entries) {
    inner.path = path;
    inner.own_name = path.filename();
    inner.name = fs::path(item.name) / inner.own_name;
    take(inner, owner);
  }
}

fs::path Submissions::unpacked(const Item& item, Owner& owner) {
  fs::path folder = new_folder();
  try {
    if (item.archives_around == most_nested_archives) {
      throw BadInput(format("archives may be nested only %d deep", most_nested_archives));
    }
    unpack(item.path, folder, owner.allowance);
  } catch (const BadInput& error) {
    owner.student.strays.push_back(item.name + " cannot be unpacked: " + error.what() + '.');
  }
  return folder;
}

fs::path Submissions::new_folder() {
  fs::path folder = scratch_.path() / std::to_string(++folders_made_);
  fs::create_directory(folder);
  return folder;
}

void Submissions::take_file(const Item& item, Student& student) const {
  const Match match = match_exercise(item.own_name, catalogue_);
  const Exercise* exercise = match.exercise ? match.exercise : item.named_by_folder;
  if (!is_cuda_file(item.own_name)) {
    // A program or a report may be named after its exercise, but a typed answer has no name.
    const bool is_typed = ends_with(item.name, "_text.html") || contains(item.name, "_onlinetext");
    if (match.is_exact || is_typed) student.other_files.push_back(item.name);
  } else if (exercise) {
    student.candidates.push_back({exercise, item.name, item.path, match.is_exact});
  } else {
    student.strays.push_back(item.name + " matches no exercise.");
  }
}

// A whole checkout is full of right answers that are not the student's.
bool Submissions::belongs_to_course(const Item& item) const {
  if (item.checkout.empty()) return false;
  const fs::path within = item.path.lexically_relative(item.checkout);
  if (is_among(within, {"tests", "simulator", "build", "build_test"})) return true;
  if (is_folder(item.path)) return false;
  const fs::path ours = catalogue_.root / within;
  if (starts_with(within.string(), "exercises/")) {
    if (item.own_name == "solution.cu") return true;
    if (item.own_name == "starter.cu") {
      return !is_file(ours) ||
             lines_of(contents_if_any(ours)) == lines_of(contents_if_any(item.path));
    }
  }
  return is_among(*within.begin(), {"src", "docs", "exercises", "data"}) && is_file(ours);
}

}  // namespace runner
