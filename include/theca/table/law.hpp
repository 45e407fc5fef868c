#pragma once
// How a table behaves between its points and beyond its ends.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace theca {

/// How y varies between two points. The numbers are ENDF's, so `Law(code)` converts.
enum class Law : std::uint8_t {
  histogram = 1,  ///< y is that of the point on the left
  linear = 2,     ///< y is linear in x
  lin_log = 3,    ///< y is linear in log x
  log_lin = 4,    ///< log y is linear in x
  log_log = 5     ///< log y is linear in log x
};

/// What a table gives beyond one of its ends.
enum class Outside : std::uint8_t {
  clamp,        ///< the value at that end
  zero,         ///< 0
  extrapolate,  ///< the law of the nearest interval, continued
  error         ///< an Error
};

/// The law up to point number `last_point`, counted from 1: ENDF's NBT and INT.
struct LawRange {
  std::size_t last_point;
  Law law;
};

/// One law for a whole table, or a law for each range of its points.
///
///     theca::Table<double> table(x, y, {{40, Law::log_log}, {100, Law::linear}});
class Laws {
 public:
  Laws(Law law = Law::linear) : only_(law) {}
  Laws(std::vector<LawRange> ranges) : ranges_(std::move(ranges)) {}
  Laws(std::initializer_list<LawRange> ranges) : ranges_(ranges) {}

  /// Whether it is `Law::linear` alone.
  bool is_linear() const { return ranges_.empty() && only_ == Law::linear; }
  /// The law of each interval between `points` points. Throws unless the ranges cover them.
  std::vector<Law> by_interval(std::size_t points) const;

 private:
  Law only_ = Law::linear;
  std::vector<LawRange> ranges_;
};

/// One treatment for both ends of a table, or one for each.
///
///     theca::Table<double> threshold(x, y, Law::linear, {Outside::zero, Outside::clamp});
struct Ends {
  Ends(Outside both = Outside::clamp) : below(both), above(both) {}
  Ends(Outside below_first, Outside above_last) : below(below_first), above(above_last) {}

  Outside below, above;
};

}  // namespace theca
