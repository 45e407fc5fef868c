#include <theca/core/type_name.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "core/without.hpp"

namespace theca::detail {
namespace {

std::string without_scopes(std::string name) {
  for (std::size_t at = 0; (at = name.find("::", at)) != std::string::npos;) {
    const std::size_t start = name.find_last_of("<>(), *&:", at - 1) + 1;
    if (start == at) {
      at += 2;
    } else {
      name.erase(start, at + 2 - start);
      at = start;
    }
  }
  return name;
}

}  // namespace

std::string type_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name =
      without_scopes(without(readable ? readable.get() : type.name(), "(anonymous namespace)::"));
  for (const std::string_view argument : {", allocator<", ", default_delete<"})
    for (std::size_t at = 0; (at = name.find(argument)) != std::string::npos;) {
      std::size_t end = at + argument.size();
      for (int depth = 1; depth > 0; ++end) depth += (name[end] == '<') - (name[end] == '>');
      name.erase(at, name.find('>', end) - at);
    }
  return name;
}

}  // namespace theca::detail
