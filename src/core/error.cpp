#include <theca/core/error.hpp>

#include <charconv>

namespace theca {
namespace {

template <class T>
std::string shortest_text(T x) {
  char buffer[32];
  return {buffer, std::to_chars(buffer, buffer + sizeof(buffer), x).ptr};
}

}  // namespace

Error::Error(const std::string& problem) : std::runtime_error("theca: " + problem) {}

Error::~Error() = default;

std::string detail::number_text(float x) { return shortest_text(x); }

std::string detail::number_text(double x) { return shortest_text(x); }

void detail::fail(const char* problem) { throw Error(problem); }

}  // namespace theca
