// Reads the archives that students hand in, and writes zip files.
#pragma once

#include "runner/words.hpp"

namespace runner {

bool is_archive(const std::string& name);

// "ada.tar.gz" gives "ada".
std::string without_archive_suffix(const std::string& name);

// How much more may be unpacked. Several archives may share one.
struct Allowance {
  size_t most_bytes, most_entries;
  size_t bytes = 0, entries = 0;
};

// Makes only plain files and folders, and only inside `folder`, whatever the entries are called. A
// file that is neither source nor an archive is left empty: its name is all that grading needs.
// Throws BadInput with the bare cause if the archive is damaged or too large. Whole files stay.
void unpack(const fs::path& archive, const fs::path& folder, Allowance& allowance);

struct ZipEntry {
  std::string name;
  fs::path source;
};
void write_zip(const fs::path& file, const std::vector<ZipEntry>& entries);

}  // namespace runner
