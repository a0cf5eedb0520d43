// Finds the students in a teacher's download, and their answers in what they handed in.
#pragma once

#include "runner/catalogue.hpp"
#include "runner/class/archive.hpp"
#include "runner/process.hpp"

namespace runner {

// A file that may be a student's answer.
struct Candidate {
  const Exercise* exercise;
  std::string name;  // its path within the download
  fs::path file;
  bool is_named_exactly;
};

struct Student {
  std::string name, id;
  std::vector<Candidate> candidates = {};
  Words strays = {};       // a sentence on each .cu file or archive that cannot be graded
  Words other_files = {};  // that are no .cu files, but might have been meant as answers
  std::string remark = {};
};

// What it unpacks lives as long as it does.
class Submissions {
 public:
  explicit Submissions(const Catalogue& catalogue) : catalogue_(catalogue) {}

  // `source` is a folder or an archive. `ignored` is a folder in it that is no student's.
  std::vector<Student> find_class(const fs::path& source, const fs::path& ignored);
  Student find_one(const fs::path& folder);

 private:
  // A file or a folder that belongs to a student.
  struct Item {
    fs::path path;
    std::string name;      // within the download
    std::string own_name;  // the last part of that, less any label
    int archives_around = 0;
    const Exercise* named_by_folder = nullptr;
    fs::path checkout = {};  // the copy of the course that it lies in, if any
  };
  struct Owner {
    Student student;
    Allowance allowance{size_t{1} << 30, 50'000};
    bool is_student = true;
  };

  void share_out(const fs::path& folder, const std::string& prefix, const fs::path& ignored,
                 bool may_hold_downloads);
  Owner& owner(const std::string& name, const std::string& id);
  void take(const Item& item, Owner& owner);
  void take_folder(const Item& item, const fs::path& folder, Owner& owner);
  void take_file(const Item& item, Student& student) const;
  bool belongs_to_course(const Item& item) const;
  // A folder with as much of an archive as can be unpacked.
  fs::path unpacked(const Item& item, Owner& owner);
  fs::path new_folder();

  const Catalogue& catalogue_;
  ScratchFolder scratch_;
  int folders_made_ = 0;
  std::map<std::pair<std::string, std::string>, Owner> owners_;  // by name and id
};

}  // namespace runner
