// Tables as spreadsheets read and write them.
#pragma once

#include "runner/words.hpp"

namespace runner {

using Table = std::vector<Words>;

// Cells come without the spaces around them.
Table parse_csv(std::string_view text, char delimiter);

// A file's name may hold any bytes. Those that are not text become \xNN, so names stay distinct.
std::string as_text(std::string_view bytes);

// Quoted if need be, and marked as text if a spreadsheet would run or respell it.
std::string csv_cell(std::string_view bytes);

std::string to_csv(const Table& table);

}  // namespace runner
