#include "hierarchy/list_entry.hpp"

#include "core/without.hpp"

namespace theca::detail {
namespace {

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
