#include "runner/class/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <utility>

#include "runner/process.hpp"

namespace runner {
namespace {

using Archive = std::unique_ptr<archive, decltype(&archive_free)>;

size_t archive_suffix_length(const std::string& name) {
  for (const std::string_view suffix :
       {".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".7z", ".rar"}) {
    if (ends_with(lower_case(name), suffix)) return suffix.size();
  }
  return 0;
}

bool is_source(const fs::path& file) {
  return is_among(lower_case(file.extension()), {".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl",
                                                 ".inc", ".c", ".cc", ".cpp", ".txt"});
}

BadInput complaint_of(archive* from) {
  const char* words = archive_error_string(from);
  return BadInput(words ? words : "it is damaged");
}

// With no root and no "..", it cannot lead out of a folder. Windows may write backslashes.
fs::path harmless_path(const char* name) {
  fs::path path;
  for (const fs::path& part : fs::path(replaced(name ? name : "", "\\", "/")).relative_path()) {
    if (!part.empty() && part != "." && part != "..") path /= part;
  }
  return path;
}

// Two entries may have one name.
fs::path free_path(const fs::path& wanted) {
  fs::path path = wanted;
  for (int copy = 2; is_taken(path); ++copy) {
    path.replace_filename(wanted.stem().string() + format(" (%d)", copy) +
                          wanted.extension().string());
  }
  return path;
}

class Unpacking {
 public:
  Unpacking(const fs::path& file, const fs::path& folder, Allowance& allowance)
      : folder_(folder), allowance_(allowance) {
    for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                               archive_read_support_format_7zip, archive_read_support_format_rar,
                               archive_read_support_format_rar5, archive_read_support_filter_gzip,
                               archive_read_support_filter_bzip2, archive_read_support_filter_xz}) {
      support(archive_.get());
    }
    if (archive_read_open_filename(archive_.get(), file.c_str(), 1 << 16) != ARCHIVE_OK) {
      throw complaint_of(archive_.get());
    }
  }

  void run() {
    archive_entry* entry = nullptr;
    for (int status = 0;
         (status = archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;) {
      if (status < ARCHIVE_WARN) throw complaint_of(archive_.get());
      sleep_milliseconds(0);
      if (++allowance_.entries > allowance_.most_entries) {
        throw BadInput(format("it is over the limit of %zu files", allowance_.most_entries));
      }
      take(entry);
    }
  }

 private:
  void take(archive_entry* entry) {
    const size_t stated_size = archive_entry_size(entry);
    spend(stated_size);
    if (!archive_entry_pathname(entry)) throw BadInput("a name in it cannot be read");
    const fs::path name = harmless_path(archive_entry_pathname(entry));
    if (name.empty() || contains('/' + name.string(), "/.git/")) return;
    if (archive_entry_filetype(entry) == AE_IFDIR) {
      fs::create_directories(folder_ / name);
      return;
    }
    fs::create_directories((folder_ / name).parent_path());
    const fs::path file = free_path(folder_ / name);
    if (const char* twin = archive_entry_hardlink(entry)) {
      ladder::write_file(file, contents_if_any(folder_ / harmless_path(twin)));
    } else if (archive_entry_filetype(entry) != AE_IFREG) {
      ladder::write_file(file.string() + ".link", "");
    } else if (is_archive(name)) {
      copy_data(file, stated_size, allowance_.most_bytes);
    } else {
      copy_data(file, stated_size, is_source(name) ? largest_source + 1 : 0);
    }
  }

  // Stops once it has `enough` bytes.
  void copy_data(const fs::path& file, size_t stated_size, size_t enough) {
    const fs::path draft = folder_.string() + ".draft";
    ladder::File out(std::fopen(draft.c_str(), "wb"));
    bool is_written = out != nullptr;
    char piece[1 << 16];
    for (size_t size = 0; is_written && size < enough;) {
      const la_ssize_t length = archive_read_data(archive_.get(), piece, sizeof piece);
      if (length < 0) throw complaint_of(archive_.get());
      if (length == 0) break;
      size += length;
      if (size > stated_size) spend(size - std::exchange(stated_size, size));
      is_written = std::fwrite(piece, length, 1, out.get()) == 1;
    }
    // A full disk is no fault of the archive's, and must not cost its owner a grade.
    if (!is_written || std::fclose(out.release()) != 0) {
      throw CannotRun(ladder::file_error("write", draft).what());
    }
    fs::rename(draft, file);
  }

  void spend(size_t bytes) {
    if (bytes > allowance_.most_bytes - allowance_.bytes) {
      throw BadInput("unpacked, it is over the limit of " +
                     ladder::byte_size(allowance_.most_bytes));
    }
    allowance_.bytes += bytes;
  }

  const Archive archive_{archive_read_new(), archive_free};
  const fs::path& folder_;
  Allowance& allowance_;
};

}  // namespace

bool is_archive(const std::string& name) { return archive_suffix_length(name) > 0; }

std::string without_archive_suffix(const std::string& name) {
  return name.substr(0, name.size() - archive_suffix_length(name));
}

void unpack(const fs::path& archive, const fs::path& folder, Allowance& allowance) {
  fs::create_directories(folder);
  try {
    Unpacking(archive, folder, allowance).run();
  } catch (const fs::filesystem_error& error) {
    if (error.code() == std::errc::no_space_on_device) throw;
    throw BadInput("a name in it cannot be used: " + error.code().message());
  }
}

void write_zip(const fs::path& file, const std::vector<ZipEntry>& entries) {
  std::string bytes;
  const Archive zip(archive_write_new(), archive_free);
  const auto collect = [](archive*, void* all, const void* piece, size_t length) -> la_ssize_t {
    static_cast<std::string*>(all)->append(static_cast<const char*>(piece), length);
    return static_cast<la_ssize_t>(length);
  };
  const auto check = [&](la_ssize_t status) {
    if (status < 0) throw complaint_of(zip.get());
  };
  check(archive_write_set_format_zip(zip.get()));
  check(archive_write_set_bytes_in_last_block(zip.get(), 1));
  check(archive_write_open(zip.get(), &bytes, nullptr, collect, nullptr));

  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  for (const auto& [name, source] : entries) {
    const std::string contents = read_bytes(source, 256 << 20);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | (starts_with(contents, "#!") ? 0755 : 0644));
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(contents.size()));
    check(archive_write_header(zip.get(), entry.get()));
    check(archive_write_data(zip.get(), contents.data(), contents.size()));
  }
  check(archive_write_close(zip.get()));
  ladder::write_file(file, bytes);
}

}  // namespace runner
