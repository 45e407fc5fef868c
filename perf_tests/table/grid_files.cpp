#include "table/grid_files.hpp"

#include <theca/core/error.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>

namespace theca::perf::tables {
namespace files {

/// The pieces of `text` between runs of separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = text.find_first_not_of(separators); start != text.npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::optional<double> number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc() || end != field.data() + field.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

Curve read_curve(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) detail::fail("cannot open ", path, ". Give --grids a file or a folder of them.");
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.find('\0') != text.npos)
    detail::fail(path, " is not UTF-8 text: it has zero bytes, as UTF-16 does. Save it as UTF-8.");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);

  Curve curve;
  for (const std::string_view line : split(text, "\r\n")) {
    const auto fields = split(line.substr(0, line.find('#')), " \t,;|\"");
    if (fields.empty()) continue;
    const auto refuse = [&](const char* why) {
      const auto line_number = 1 + std::count(std::as_const(text).data(), line.data(), '\n');
      detail::fail(path, ", line ", line_number, ": \"", line.substr(0, 80), "\" ", why);
    };
    const auto x = number(fields.front()), y = number(fields.back());
    if (fields.size() != 2 || !x || !y) {
      const bool numeric = std::string_view("0123456789+-.").find(fields[0][0]) != line.npos;
      if (curve.x.empty() && !numeric && !(y && fields.size() == 2)) continue;  // a heading
      if (fields.size() > 2)
        refuse(
            "has more than two fields. Keep only the columns x and y, with a decimal point in "
            "place of a comma, and start any other line with #.");
      refuse(
          "is not two numbers. Write x and y as in 1.5e-3, with a decimal point and no units, "
          "and start any other line with #.");
    }
    if (!curve.x.empty() && *x < curve.x.back())
      refuse("has a lower x than the line before it. Put x first, and sort by it.");
    curve.x.push_back(*x);
    curve.y.push_back(*y);
  }
  if (curve.x.size() < 2)
    detail::fail(path, " has ", curve.x.size(), " lines of two numbers, x and y, but needs two.");
  return curve;
}

bool is_data_file(const std::filesystem::directory_entry& entry) {
  std::string extension = entry.path().extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return entry.is_regular_file() && !entry.path().filename().string().starts_with('.') &&
         (extension == ".txt" || extension == ".dat" || extension == ".csv" || extension == ".tsv");
}

}  // namespace files

std::vector<Curve> read_curves(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return {files::read_curve(path)};
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(path))
    if (files::is_data_file(entry)) paths.push_back(entry.path());
  if (paths.empty())
    detail::fail("the folder \"", path, "\" has no .txt, .dat, .csv or .tsv file.");
  std::sort(paths.begin(), paths.end());
  std::vector<Curve> curves;
  std::transform(paths.begin(), paths.end(), std::back_inserter(curves), files::read_curve);
  return curves;
}

}  // namespace theca::perf::tables
