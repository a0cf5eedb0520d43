// Finding students and answers in a download, reading a roster, and writing grades.
#include <clocale>
#include <random>

#include "runner/class/csv.hpp"
#include "runner/class/gradebook.hpp"
#include "runner/class/names.hpp"
#include "runner/class/roster.hpp"
#include "runner_test.hpp"

namespace runner {
namespace {

class Download : public testing::Test {
 protected:
  fs::path file(const std::string& name, const std::string& contents = "// mine") {
    const fs::path path = scratch_.path() / name;
    ladder::make_folder_for(path);
    ladder::write_file(path, contents);
    return path;
  }

  fs::path zip(const std::string& name, const Words& names, const fs::path& each = {}) {
    const fs::path source = each.empty() ? file("source") : each;
    std::vector<ZipEntry> entries;
    for (const std::string& entry : names) entries.push_back({entry, source});
    const fs::path path = file(name);
    write_zip(path, entries);
    return path;
  }

  // "NAME#ID: EXERCISE ... STRAY ..." for each student.
  Words found_in(const fs::path& source) {
    Submissions submissions(course());
    Words rows;
    for (const Student& student : submissions.find_class(scratch_.path() / source, "")) {
      Words row = {student.name + '#' + student.id + ':'};
      for (const Candidate& candidate : student.candidates) row.push_back(candidate.exercise->name);
      append(row, student.strays);
      rows.push_back(joined(row, " "));
    }
    return rows;
  }

  ScratchFolder scratch_;
};

TEST(Names, TellTheExercise) {
  const auto exercise_of = [](const std::string& name) {
    const Match match = match_exercise(name, course());
    return match.exercise ? match.exercise->name : "";
  };
  for (const Exercise& exercise : course().exercises) {
    for (const std::string& name :
         {exercise.name + ".cu", exercise.name + " (1).cu", exercise.name + "-12.CU",
          exercise.number + '_' + exercise.name + ".cu",
          "Ada " + exercise.name + " final.cu.txt"}) {
      EXPECT_EQ(exercise_of(name), exercise.name) << name;
    }
  }
  for (const char* name :
       {"VectorAdd.cu", "VECTOR-ADD.cu", "vectoradd.cu", "04a.cu", "vector_add2.cu"}) {
    EXPECT_EQ(exercise_of(name), "vector_add") << name;
  }
  for (const char* name : {"kernel.cu", "vector.cu", "vector_adder.cu", "4.cu", ".cu"}) {
    EXPECT_EQ(exercise_of(name), "") << name;
  }
}

TEST_F(Download, FromCanvas) {
  const Words names = {"ada_11_501_vector_add-1.cu",     "ada_11_502_04a_matmul.cu",
                       "o_neill_LATE_12_503_hw_1_2_.cu", "bob_13_text.html",
                       "LATE_anon_a7Qx2_504_matmul.cu",  "__MACOSX/._ada_11_501_vector_add.cu"};
  EXPECT_EQ(found_in(zip("c.zip", names)),
            (Words{"ada#11: vector_add matmul", "anon#a7Qx2: matmul",
                   "bob#13:", "o_neill#12: o_neill_LATE_12_503_hw_1_2_.cu matches no exercise."}));
}

TEST_F(Download, FromMoodle) {
  file("m/Ada King_7_assignsubmission_file/matmul.cu");
  file("m/Ada King_8_assignsubmission_file_/Matmul (1).cu");
  file("m/Ada King_8_assignsubmission_onlinetext/onlinetext.html");
  file("m/Bob_9_assignsubmission_file_matmul.cu");
  zip("m/Eve_10_assignsubmission_file/hw.zip",
      {"hw/work/matmul.cu", "__MACOSX/hw/work/._matmul.cu"});
  const Words students = {"Ada King#7: matmul", "Ada King#8: matmul", "Bob#9: matmul",
                          "Eve#10: matmul"};
  EXPECT_EQ(found_in("m"), students);
  EXPECT_EQ(found_in(""), students);
}

TEST_F(Download, OneForEachAssignment) {
  zip("term/hw1.zip", {"ada_1_5_matmul.cu", "bob_2_6_matmul.cu"});
  file("term/hw2/ada_1_7_erode.cu");
  file("term/hw2/bob_2_8_erode.cu");
  EXPECT_EQ(found_in("term"), (Words{"ada#1: matmul erode", "bob#2: matmul erode"}));

  // A student's own files may look like that.
  for (const char* name : {"ada/lab_1_1_matmul.cu", "ada/lab_2_1_erode.cu", "bob/erode.cu"}) {
    file(std::string("class/") + name);
  }
  EXPECT_EQ(found_in("class"), (Words{"ada#: matmul erode", "bob#: erode"}));
}

TEST_F(Download, WithAFolderAroundIt) {
  EXPECT_EQ(found_in(zip("a.zip", {"class/ada/matmul.cu", "class/cs_1_2_bob/matmul/main.cu"})),
            (Words{"ada#: matmul", "cs_1_2_bob#: matmul"}));
  EXPECT_EQ(found_in(zip("b.zip", {"ada/work/matmul.cu"})), Words{"ada#: matmul"});
  EXPECT_EQ(found_in(zip("c.zip", {"ada\\matmul.cu"})), Words{"ada#: matmul"});
}

TEST_F(Download, TakesOnlyTheStudentsOwnFromACheckout) {
  const std::string transpose =
      course().named("coalesced_transpose").folder.lexically_relative(course().root);
  for (const char* name :
       {"ladder", "work/max_reduce.cu", "work/.progress/matmul.passed",
        "src/1_basics/04_vector_add.cu", "tests/exercises/other_answers/vector_add.cu",
        "exercises/basics/04a_vector_add/solution.cu"}) {
    file(std::string("class/ada/") + name);
  }
  file("class/ada/exercises/basics/04a_vector_add/starter.cu",
       read_bytes(course().named("4a").starter));
  file("class/ada/" + transpose + "/starter.cu", "// edited where it lay");
  EXPECT_EQ(found_in("class"), Words{"ada#: coalesced_transpose max_reduce"});
}

TEST_F(Download, StaysInItsFolder) {
  const fs::path outside = scratch_.path() / "outside.cu";
  Allowance allowance{100, 100};
  unpack(zip("a.zip", {"../outside.cu", outside, "a/../../outside.cu", "../outside.cu"}),
         scratch_.path() / "in", allowance);
  EXPECT_FALSE(is_taken(outside));
  EXPECT_EQ(read_bytes(scratch_.path() / "in/outside.cu"), "// mine");
  EXPECT_TRUE(is_file(scratch_.path() / "in/outside (2).cu"));
}

TEST_F(Download, KeepsToItsLimits) {
  const fs::path archive = zip("a.zip", {"a.cu", "b.cu", "c.cu"});
  const auto unpack_within = [&](Allowance allowance) {
    return complaint([&] { unpack(archive, scratch_.path() / "in", allowance); });
  };
  EXPECT_EQ(unpack_within({20, 3}), "unpacked, it is over the limit of 20 bytes");
  EXPECT_EQ(unpack_within({21, 2}), "it is over the limit of 2 files");

  fs::path nested = zip("1.zip", {"matmul.cu"});
  for (const char* name : {"2.zip", "class/ada.zip"}) nested = zip(name, {"in.zip"}, nested);
  zip("class/bob.zip", {"in.zip"}, nested);
  file("class/eve/hw.zip", "no zip");
  const Words rows = found_in("class");
  EXPECT_EQ(rows.at(0), "ada#: matmul");
  EXPECT_PRED2(contains, rows.at(1),
               "bob.zip/in.zip/in.zip/in.zip cannot be unpacked: archives may be nested");
  EXPECT_PRED2(contains, rows.at(2), "eve/hw.zip cannot be unpacked");
}

// "NAME#ID" for each student, and the first word of any remark.
Words enrolled(const std::string& roster, std::vector<Student> students) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  apply_roster(parse_roster(roster, "r.csv"), students);
  Words rows;
  for (const Student& student : students) {
    rows.push_back(trimmed(student.name + '#' + student.id + ' ' + student.remark.substr(0, 2)));
  }
  return rows;
}

TEST(Roster, ReadsWhatSpreadsheetsSave) {
  for (const char* roster :
       {"Name,ID\nAda Ó,007\nBob,8.0\nTotal,\n",
        "sep=;\r\nClass 3;;\r\n;;\r\nID;Notes;NAME\r\n007;\"a;\nb\";Ada Ó\r\n8;;Bob",
        "First name\tLast name\tID number\rAda\tÓ\t'007\rBob\t\t8\r\r",
        "Identifier,\"Full name\"\n\"Participant 007\", Ada Ó \n\"Participant 8\",Bob\n"}) {
    for (const char* folder : {"ó_ada", "7"}) {
      EXPECT_EQ(enrolled(roster, {{folder, ""}}), (Words{"Ada Ó#007", "Bob#8 On"})) << roster;
    }
  }
  EXPECT_EQ(enrolled("ada\nbob\n", {{"hw1-ada", ""}}), (Words{"ada#", "bob# On"}));
  EXPECT_PRED2(contains, complaint([] { parse_roster("ada,1\n", "r.csv"); }), "row of headings");
  EXPECT_PRED2(contains, complaint([] { parse_roster("Name,ID\n", "r.csv"); }), "no students");
}

TEST(Roster, NeverGuessesBetweenNamesakes) {
  const std::string roster = "Name,ID\nLi Wei,1\nLi Wei,2\n";
  EXPECT_EQ(enrolled(roster, {{"bob", "2"}}), (Words{"Li Wei#2 Ha", "Li Wei#1 On"}));
  EXPECT_EQ(enrolled(roster, {{"liwei", "2"}}), (Words{"Li Wei#2", "Li Wei#1 On"}));
  EXPECT_EQ(enrolled(roster, {{"liwei", ""}}), (Words{"Li Wei#1 On", "Li Wei#2 On", "liwei# No"}));
}

TEST(Gradebook, KeepsNamesAsText) {
  for (const std::string name :
       {"=A1", "+1", "-x", "@x", " =A1", "007", "1e5", "3-4", "123456789012"}) {
    EXPECT_EQ(csv_cell(name), "'" + name);
  }
  for (const std::string name : {"Ada", "20261234", "张三", "e", "a=b", "0", ""}) {
    EXPECT_EQ(csv_cell(name), name);
  }
  EXPECT_EQ(csv_cell("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(xml_text("<é\n\x01\xed\xa0\x80"), "&#60;é&#10;\\x01\\xed\\xa0\\x80");
}

TEST(Gradebook, LetsNoBytesBreakItsFiles) {
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    std::string bytes(40, 'x');
    std::generate(bytes.begin() + 1, bytes.end() - 1, [&] { return static_cast<char>(random()); });
    const std::string text = xml_text(bytes);
    EXPECT_EQ(text.find_first_of("<>\"\n"), text.npos);
    EXPECT_EQ(as_text(text), text);
    EXPECT_EQ(parse_csv(csv_cell(bytes) + ",x", ','),
              (Table{{replaced(as_text(bytes), "\u00a0", " "), "x"}}));
  }
}

}  // namespace
}  // namespace runner
