#include "runner/class/roster.hpp"

#include "runner/class/csv.hpp"
#include "runner/class/names.hpp"

namespace runner {
namespace {

enum class Column { other, name, given_name, family_name, id, login };

Column column_called(const std::string& heading) {
  static const std::pair<Column, Words> headings[] = {
      {Column::name, {"name", "student", "studentname", "fullname", "姓名"}},
      {Column::given_name, {"firstname", "givenname", "forename"}},
      {Column::family_name, {"lastname", "familyname", "surname"}},
      {Column::id,
       {"id", "identifier", "studentid", "userid", "sisuserid", "sid", "idnumber", "studentnumber",
        "学号"}},
      {Column::login,
       {"login", "loginid", "sisloginid", "username", "githubusername", "email", "emailaddress"}}};
  for (const auto& [column, words] : headings) {
    if (is_among(squashed(heading), words)) return column;
  }
  return Column::other;
}

struct Layout {
  Table rows;  // below the headings
  std::vector<Column> columns;
  size_t known_columns = 0;
};

// The headings are the row in which most are known. A title may stand above them.
Layout find_headings(const std::string& text) {
  Layout best;
  // A file of one column has no delimiter, and then a comma in a name may go unquoted.
  for (const char delimiter : {'\0', ',', ';', '\t', '|'}) {
    const Table table = parse_csv(text, delimiter);
    for (auto row = table.begin(); row != table.end(); ++row) {
      Layout layout;
      for (const std::string& cell : *row) {
        const bool is_undivided = delimiter == '\0' && cell.find_first_of(",;\t|") != cell.npos;
        layout.columns.push_back(is_undivided ? Column::other : column_called(cell));
        layout.known_columns += layout.columns.back() != Column::other;
      }
      if (layout.known_columns <= best.known_columns) continue;
      layout.rows.assign(row + 1, table.end());
      best = layout;
    }
  }
  return best;
}

// A spreadsheet drops the zeros before a number.
std::string key_of(const std::string& text) {
  std::string key = squashed(text);
  return key.erase(0, key.find_first_not_of('0'));
}

Enrolled read_row(const Words& row, const std::vector<Column>& columns) {
  Enrolled person;
  std::string given, family, login;
  for (size_t i = 0; i < std::min(row.size(), columns.size()); ++i) {
    // Moodle's worksheet says "Participant 123". An apostrophe or ="007" keeps a number as text.
    std::string cell = starts_with(row[i], "=\"") ? trimmed(row[i], "=\"") : row[i];
    if (cell.empty()) continue;
    switch (columns[i]) {
      case Column::name:
        if (person.name.empty()) person.name = cell;
        break;
      case Column::given_name:
        given = cell;
        break;
      case Column::family_name:
        family = cell;
        break;
      case Column::id:
        cell = trimmed(replaced(cell, "Participant", ""), " '");
        if (ends_with(cell, ".0")) cell.resize(cell.size() - 2);
        if (person.id.empty()) person.id = cell;
        person.ids.push_back(key_of(cell));
        break;
      case Column::login:
        if (login.empty()) login = cell;
        append(person.spellings, {key_of(cell), key_of(cell.substr(0, cell.find('@')))});
        break;
      case Column::other:
        break;
    }
  }
  if (person.name.empty()) person.name = trimmed(given + ' ' + family);
  if (person.name.empty()) person.name = login.empty() ? person.id : login;
  // "Ada King Lovelace" may come as "Lovelace, Ada King", or as "King Lovelace, Ada".
  const std::string name = person.name + ' ';
  for (size_t at = 0; (at = name.find_first_of(" ,", at)) != name.npos; ++at) {
    person.spellings.push_back(key_of(name.substr(at) + name.substr(0, at)));
  }
  return person;
}

bool agrees_by_id(const Enrolled& person, const Student& student) {
  const std::string key = key_of(student.id.empty() ? student.name : student.id);
  return !key.empty() && is_among(key, person.ids);
}

bool agrees_by_name(const Enrolled& person, const Student& student) {
  const std::string key = key_of(student.name);
  return !key.empty() && is_among(key, person.spellings);
}

bool agrees_by_both(const Enrolled& person, const Student& student) {
  return agrees_by_id(person, student) && agrees_by_name(person, student);
}

// GitHub Classroom calls a repository ASSIGNMENT-LOGIN.
bool agrees_by_ending(const Enrolled& person, const Student& student) {
  for (size_t at = 0; (at = student.name.find('-', at)) != student.name.npos;) {
    if (agrees_by_name(person, {student.name.substr(++at), ""})) return true;
  }
  return false;
}

}  // namespace

std::vector<Enrolled> parse_roster(const std::string& text, const std::string& file) {
  Layout layout = find_headings(text);
  if (layout.known_columns == 0) {
    if (text.find_first_of(",;\t|") != text.npos) {
      throw BadInput(file + " needs a row of headings, with one such as Name, ID or Email");
    }
    layout = {parse_csv(text, '\0'), {Column::name}};
  }
  std::vector<Enrolled> roster;
  for (const Words& row : layout.rows) {
    const Enrolled person = read_row(row, layout.columns);
    // A table may have totals. Canvas's has a row of points, and its own stand-in for a student.
    const bool is_nobody =
        is_among(squashed(person.name), {"", "total", "pointspossible", "studenttest"}) ||
        column_called(person.name) != Column::other;
    const bool is_repeated = std::any_of(roster.begin(), roster.end(), [&](const Enrolled& other) {
      return other.name == person.name && other.spellings == person.spellings &&
             other.id == person.id;
    });
    if (!is_nobody && !is_repeated) roster.push_back(person);
  }
  if (roster.empty()) throw BadInput(file + " lists no students");
  return roster;
}

// The surest signs go first. None counts unless it pairs one student with one row.
void apply_roster(const std::vector<Enrolled>& roster, std::vector<Student>& students) {
  std::vector<const Enrolled*> absent;
  std::vector<Student*> unknown;
  for (const Enrolled& person : roster) absent.push_back(&person);
  for (Student& student : students) unknown.push_back(&student);

  for (const auto agrees : {agrees_by_both, agrees_by_name, agrees_by_id, agrees_by_ending}) {
    for (auto student = unknown.begin(); student != unknown.end();) {
      const auto fits = [&](const Enrolled* person) { return agrees(*person, **student); };
      const auto person = std::find_if(absent.begin(), absent.end(), fits);
      const auto claims = [&](const Student* other) { return agrees(**person, *other); };
      if (std::count_if(absent.begin(), absent.end(), fits) != 1 ||
          std::count_if(unknown.begin(), unknown.end(), claims) != 1) {
        ++student;
        continue;
      }
      // Two systems may give one number to different people.
      if (agrees == agrees_by_id && !(*student)->id.empty()) {
        (*student)->remark = "Handed in as " + (*student)->name + ", and matched by the id alone.";
      }
      (*student)->name = (*person)->name;
      if (!(*person)->id.empty()) (*student)->id = (*person)->id;
      absent.erase(person);
      student = unknown.erase(student);
    }
  }
  for (Student* student : unknown) student->remark = "No one row of the roster is this student's.";
  for (const Enrolled* person : absent) {
    students.push_back({person->name, person->id});
    students.back().remark = "On the roster, but handed in nothing.";
  }
  std::stable_sort(students.begin(), students.end(),
                   [](const Student& a, const Student& b) { return a.name < b.name; });
}

}  // namespace runner
