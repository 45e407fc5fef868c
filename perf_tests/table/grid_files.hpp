#pragma once

#include <string>
#include <vector>

namespace theca::perf::tables {

/// The points of a function.
struct Curve {
  std::vector<double> x, y;
};

/// Reads a file, or every .txt, .dat, .csv and .tsv file of a folder in order of name. A file has
/// x and y on each line. It may have headings above them, empty lines and `#` comments.
std::vector<Curve> read_curves(const std::string& path);

}  // namespace theca::perf::tables
