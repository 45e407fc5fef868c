#include <theca/core/error.hpp>

namespace theca {

Error::Error(const std::string& problem) : std::runtime_error("theca: " + problem) {}

Error::~Error() = default;

void detail::fail(const char* problem) { throw Error(problem); }

}  // namespace theca
