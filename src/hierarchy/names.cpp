#include "hierarchy/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace theca::detail {
namespace {

std::string without(std::string name, std::string_view noise) {
  for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
    name.erase(at, noise.size());
  return name;
}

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

/// Where the first comma outside all brackets is.
std::size_t argument_end(std::string_view arguments) {
  int depth = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == ',' && depth == 0) return i;
    depth += (arguments[i] == '(') - (arguments[i] == ')');
  }
  return arguments.size();
}

std::string bare(std::string_view argument) {
  if (argument.starts_with(' ')) argument.remove_prefix(1);
  return without(without(without(std::string(argument), "self."), "(self)"), "this->");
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

ListEntry parse_entry(std::string_view entry) {
  const std::size_t open = entry.find('(');
  if (open == std::string_view::npos || entry.substr(open) == "(self)") return {bare(entry), {}};
  const std::string_view arguments = entry.substr(open + 1, entry.rfind(')') - open - 1);
  const std::size_t comma = argument_end(arguments);
  if (comma == arguments.size()) return {bare(arguments), {}};
  const std::string_view rest = arguments.substr(comma + 1);
  return {bare(arguments.substr(0, comma)), bare(rest.substr(0, argument_end(rest)))};
}

}  // namespace theca::detail
