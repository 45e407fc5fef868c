#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace theca {

/// What every Theca call throws. The text says what is wrong, with the values, and what to do.
///
///     try { auto mirror = theca::mirror(model); }
///     catch (const theca::Error& error) { std::puts(error.what()); }
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& problem);
  ~Error() override;
};

namespace detail {

/// Prints the arguments one after another.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

/// The shortest text that reads back as `x`. Streams print close numbers as the same.
std::string number_text(float x);
std::string number_text(double x);

[[noreturn]] void fail(const char* problem);

/// Throws an Error whose text is the arguments, printed one after another.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

}  // namespace detail
}  // namespace theca
