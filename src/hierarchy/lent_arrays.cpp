#include "hierarchy/lent_arrays.hpp"

#include <algorithm>

namespace theca::detail {
namespace {

/// The mirror itself keeps one pointer to a writable loan.
bool is_back(const std::weak_ptr<Loan>& loan) {
  const std::shared_ptr<Loan> held = loan.lock();
  return !held || (held->for_reading && held.use_count() == 2);
}

}  // namespace

void LentArrays::add(const Block& owner, const std::shared_ptr<Loan>& loan) {
  std::vector<std::weak_ptr<Loan>>& loans = loans_[owner.address()];
  if (loans.size() == loans.capacity()) {
    std::erase_if(loans, is_back);
    std::ranges::sort(loans, std::owner_less<>());
    const auto repeats = std::ranges::unique(loans, {}, &std::weak_ptr<Loan>::lock);
    loans.erase(repeats.begin(), repeats.end());
    loans.reserve(2 * loans.size());
  }
  loans.push_back(loan);
}

bool LentArrays::has(const Block& owner) const {
  const auto lent = loans_.find(owner.address());
  return lent != loans_.end() && !std::all_of(lent->second.begin(), lent->second.end(), is_back);
}

std::vector<Pin> LentArrays::pins(const Layout& now, const Storage& storage, const Layout& next) {
  std::erase_if(loans_, [&](const auto& lent) {
    const Block* const owner = now.owner_at_host(lent.first);
    return !owner || !has(*owner);
  });
  std::map<Index, Pin> pinned;
  for (const auto& [address, loans] : loans_) {
    const Block& old = *now.owner_at_host(address);
    const Block* const kept = next.owner_at_host(address);
    if (kept && kept->has_elements_of(old))
      pinned[next.index_of(*kept)] = {Interval{0, kept->bytes} + kept->offset,
                                      storage.addresses(now)(old.offset),
                                      storage.heap_at(old.offset)};
  }
  if (pinned.empty()) return {};

  // A new pointer into an array may need more alignment than its old place has.
  for (const Block& alias : next.blocks) {
    const auto found = alias.kind == Kind::alias ? pinned.find(alias.other) : pinned.end();
    if (found == pinned.end()) continue;
    std::byte* const place = found->second.address + (alias.host - next.blocks[alias.other].host);
    if (place != align_up(place, next.type_of(alias).alignment)) pinned.erase(found);
  }
  std::vector<Pin> in_order;
  in_order.reserve(pinned.size());
  for (auto& [block, pin] : pinned) in_order.push_back(std::move(pin));
  return in_order;
}

}  // namespace theca::detail
