#include "hierarchy/lay_out.hpp"

#include <theca/core/error.hpp>

#include <atomic>
#include <limits>
#include <vector>

#include "core/threads.hpp"
#include "hierarchy/discovery.hpp"
#include "hierarchy/overlap.hpp"
#include "hierarchy/reading.hpp"

namespace theca::detail {
namespace {

template <class F>
void for_each_block(Layout& layout, const F& f) {
  for_each_stretch(0, layout.blocks.size(), 8192, [&](auto, auto begin, auto end) {
    for (auto i = static_cast<Index>(begin); i < end; ++i) f(i, layout.blocks[i]);
  });
}

/// Host ranges that several members lead into. Each gets one owner, and the rest become aliases.
class SharedRanges {
 public:
  explicit SharedRanges(std::vector<Block> ranges)
      : ranges_(std::move(ranges)), owners_(ranges_.size(), unclaimed) {}

  Layout lay_out(const Schema& schema, Block root) {
    Layout layout(schema);
    Discovery discovery(layout, [&](Index i, Block& block) { resolve(i, block); });
    resolve(0, root);
    // A range that no member spans, or that is reached only from inside itself, is added whole.
    for (std::vector<Block> seeds{root}; !seeds.empty(); seeds = adopt_unclaimed(layout))
      discovery.add_detached(seeds);
    for_each_block(layout, [&](Index, Block& block) {
      if (const Block* range = block.kind == Kind::alias ? find(block) : nullptr)
        block.other = owner_of(*range);
    });
    return layout;
  }

 private:
  static constexpr Index unclaimed = std::numeric_limits<Index>::max();

  const Block* find(const Block& block) const {
    const auto after = std::partition_point(
        ranges_.begin(), ranges_.end(),
        [&](const Block& range) { return range.address() <= block.address(); });
    if (after == ranges_.begin()) return nullptr;
    const Block& range = after[-1];
    return block.address() < range.address() + range.bytes ? &range : nullptr;
  }

  Index& owner_of(const Block& range) { return owners_[&range - ranges_.data()]; }

  void resolve(Index i, Block& block) {
    const Block* range = find(block);
    if (!range) return;
    Index expected = unclaimed;
    const bool owns = block.has_elements_of(*range) &&
                      std::atomic_ref(owner_of(*range)).compare_exchange_strong(expected, i);
    block.kind = owns ? Kind::owner : Kind::alias;
    block.shared = owns;
  }

  std::vector<Block> adopt_unclaimed(const Layout& layout) {
    std::vector<Block> seeds;
    for (; searched_ < layout.blocks.size(); ++searched_) {
      const Block& alias = layout.blocks[searched_];
      const Block* range = alias.kind == Kind::alias ? find(alias) : nullptr;
      if (!range || owner_of(*range) != unclaimed) continue;
      owner_of(*range) = static_cast<Index>(layout.blocks.size() + seeds.size());
      Block& seed = seeds.emplace_back(*range);
      seed.detached = true;
      seed.other = searched_;
    }
    return seeds;
  }

  std::vector<Block> ranges_;
  std::vector<Index> owners_;
  Index searched_ = 0;
};

void resolve_links(Layout& layout) {
  layout.build_index();
  const auto find = [&](std::uintptr_t address) { return layout.owner_at_host(address); };
  for_each_block(layout, [&](Index i, Block& link) {
    if (!link.may_be_link() || resolve_link(layout, link, find)) return;
    fail(member_at(layout, layout.site_of(i)),
         " is a link to something that is not in the mirror. ",
         find(link.address() - 1)
             ? "It is just past the end of an array, so list it as theca::cursor(p, array)."
             : "Mirror what it points to, list it as theca::object, or set it to null.");
  });
}

/// A table's rows have the lengths that its first holder gives.
void check_shared_rows(Layout& layout) {
  for_each_block(layout, [&](Index i, const Block& block) {
    if (shares_rows(layout, block) && is_resized(layout, layout.site_of(i)))
      fail(member_at(layout, layout.site_of(i)), " shares its rows with a member that gives them ",
           "other lengths. Give both the same, or list one as theca::link.");
  });
}

}  // namespace

Layout lay_out(const Schema& schema, const void* root) {
  Block seed{};
  seed.host = static_cast<const std::byte*>(root);
  seed.bytes = schema[Schema::root_type].size;
  seed.type = Schema::root_type;
  seed.kind = Kind::owner;
  seed.sharable = schema.may_share();
  seed.single = true;

  Layout layout(schema);
  Discovery discovery(layout, nullptr);
  discovery.add_detached({&seed, 1});
  bool has_aliases = discovery.found_twins();
  if (schema.may_share() && layout.index.emplace(layout, 0).has_overlap(layout)) {
    layout = SharedRanges(join_overlaps(layout, *layout.index)).lay_out(schema, seed);
    has_aliases = true;
  }
  if (has_aliases) check_shared_rows(layout);
  if (discovery.found_links()) resolve_links(layout);
  if (has_aliases || discovery.found_links()) count_references(layout, 0);
  return layout;
}

void count_references(Layout& layout, Index first) {
  layout.references.resize(layout.blocks.size());
  for (std::size_t i = first; i < layout.blocks.size(); ++i) {
    const Block& block = layout.blocks[i];
    if (block.leads_into_other()) ++layout.references[block.other];
  }
}

}  // namespace theca::detail
