#include <theca/core/error.hpp>
#include <theca/dict/open_table.hpp>
#include <theca/dict/refusals.hpp>

#include <cstdio>
#include <utility>

namespace theca::detail {

Refusals::Refusals(std::string label, std::size_t keys, std::size_t values)
    : label_(std::move(label)), keys_(keys), values_(values) {}

Refusals::~Refusals() {
  if (!Kokkos::is_initialized()) return;
  fence_all("theca::release");  // a label so short that it allocates nothing
  if (const std::string problem = take(); !problem.empty())
    std::fprintf(stderr, "theca: %s\n", problem.c_str());
}

std::string Refusals::take() {
  if (!slot_.is_pending()) return {};
  fence_all("theca::wait_for_refusals");
  const Fault fault = *slot_.take(Kokkos::DefaultHostExecutionSpace());
  const auto shortage = static_cast<Shortage>(fault.code);
  if (shortage == Shortage::hashes)
    return text("\"", label_, "\" refused inserts, since too many different keys have the same ",
                "hash. What it held is intact. Hash all that tells keys apart, with hash_of().");
  const std::string room =
      shortage == Shortage::slots
          ? text(keys_, " keys, erased ones included, and inserts were refused")
          : text(keys_, " rows of ", values_, " values in all, erased rows included, and a row of ",
                 "length ", fault.first, " was refused");
  return text("\"", label_, "\" is full: it has room for ", room,
              ". What it held is intact. Call reserve() with more, and insert again.");
}

void Refusals::check() {
  if (const std::string problem = take(); !problem.empty()) fail(problem);
}

}  // namespace theca::detail
