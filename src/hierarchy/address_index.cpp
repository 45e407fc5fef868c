#include "hierarchy/address_index.hpp"

#include <theca/core/bisect.hpp>

#include <algorithm>
#include <atomic>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "core/threads.hpp"
#include "hierarchy/layout.hpp"

namespace theca::detail {
namespace {

constexpr std::uint32_t too_many_bytes = std::numeric_limits<std::uint32_t>::max();

constexpr auto by_address = [](const AddressIndex::Entry& a, const AddressIndex::Entry& b) {
  return a.address < b.address;
};

/// Addresses that cut the owners into buckets small enough for a core's cache.
std::vector<std::uintptr_t> choose_splitters(const Layout& layout, Index first) {
  constexpr std::size_t samples_a_bucket = 4;
  const std::size_t count = layout.blocks.size() - first;
  if (count <= 4096) return {};
  const std::size_t step = (std::max<std::size_t>(count / 512, 2048) / samples_a_bucket) | 1;
  std::vector<std::uintptr_t> samples, splitters;
  for (std::size_t i = first; i < layout.blocks.size(); i += step)
    if (layout.blocks[i].kind == Kind::owner) samples.push_back(layout.blocks[i].address());
  std::sort(samples.begin(), samples.end());
  for (std::size_t i = samples_a_bucket; i < samples.size(); i += samples_a_bucket)
    splitters.push_back(samples[i]);
  return splitters;
}

/// Arrays that were made one after another mostly lie so, which leaves a few ascending runs.
void merge_runs(AddressIndex::Entry* begin, AddressIndex::Entry* end) {
  if (end - begin <= 16) return std::sort(begin, end, by_address);
  // Those that wait are ever shorter, so a long run is not merged again for each short one.
  std::vector<AddressIndex::Entry*> waiting;
  Buffer<AddressIndex::Entry> spare;
  for (AddressIndex::Entry* run = begin; run != end;) {
    AddressIndex::Entry* const last = std::is_sorted_until(run, end, by_address);
    while (!waiting.empty() && (last == end || run - waiting.back() <= 2 * (last - run))) {
      AddressIndex::Entry* const middle = std::exchange(run, waiting.back());
      waiting.pop_back();
      spare.reserve(end - begin);
      AddressIndex::Entry *to = std::upper_bound(run, middle, *middle, by_address), *later = middle;
      const AddressIndex::Entry* const spare_end = std::copy(to, middle, spare.begin());
      for (const AddressIndex::Entry* earlier = spare.begin(); earlier != spare_end;)
        *to++ = later != last && by_address(*later, *earlier) ? *later++ : *earlier++;
    }
    waiting.push_back(std::exchange(run, last));
  }
}

}  // namespace

AddressIndex::AddressIndex(const Layout& layout, Index first) {
  const std::vector<std::uintptr_t> splitters = choose_splitters(layout, first);
  const std::size_t buckets = splitters.size() + 1, last = layout.blocks.size();
  const std::size_t each = std::max<std::size_t>((last - first) / 64 + 1, 4096);
  const std::size_t tasks = ceil_div(last - first, each);
  std::vector<std::size_t> places(tasks * buckets), bucket_ends(buckets);

  const auto for_each_owner = [&](const auto& f) {
    for_each_stretch(first, last, each, [&](std::size_t task, std::size_t begin, std::size_t end) {
      std::size_t bucket = 0;
      for (std::size_t i = begin; i < end; ++i) {
        const Block& block = layout.blocks[i];
        if (block.kind != Kind::owner) continue;
        if ((bucket > 0 && block.address() < splitters[bucket - 1]) ||
            (bucket + 1 < buckets && block.address() >= splitters[bucket]))
          bucket = std::upper_bound(splitters.begin(), splitters.end(), block.address()) -
                   splitters.begin();
        f(static_cast<Index>(i), block, places[task * buckets + bucket]);
      }
    });
  };

  for_each_owner([](Index, const Block&, std::size_t& count) { ++count; });
  std::size_t total = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    for (std::size_t task = 0; task < tasks; ++task)
      total += std::exchange(places[task * buckets + bucket], total);
    bucket_ends[bucket] = total;
  }
  entries_.resize(total);
  for_each_owner([&](Index i, const Block& block, std::size_t& place) {
    const auto bytes = std::min<Offset>(block.bytes, too_many_bytes);
    entries_[place++] = {block.address(), i, static_cast<std::uint32_t>(bytes)};
  });
  for_each_task(buckets, [&](std::size_t bucket) {
    merge_runs(entries_.begin() + (bucket == 0 ? 0 : bucket_ends[bucket - 1]),
               entries_.begin() + bucket_ends[bucket]);
  });
  build_levels();
}

void AddressIndex::build_levels() {
  for (std::size_t step = fan_out; step < entries_.size(); step *= fan_out) {
    std::vector<std::uintptr_t>& level = levels_.emplace_back(ceil_div(entries_.size(), step));
    for (std::size_t i = 0; i < level.size(); ++i) level[i] = entries_[i * step].address;
  }
}

const AddressIndex::Entry* AddressIndex::last_up_to(std::uintptr_t address) const {
  std::size_t found = 0;
  const auto descend = [&](const auto& level, const auto& address_of) {
    const std::size_t first = found * fan_out, last = std::min(first + fan_out, level.size());
    if (first == last) return;
    // So a node takes one wait for memory.
    for (std::size_t at = 0; at <= (last - first) * sizeof level[0]; at += 64)
      prefetch(&level[first], at);
    found =
        bisect(first + 1, last, [&](std::size_t i) { return address_of(level[i]) <= address; }) - 1;
  };
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level)
    descend(*level, std::identity());
  descend(entries_, [](const Entry& entry) { return entry.address; });
  return entries_.begin() + found;
}

bool AddressIndex::has_overlap(const Layout& layout) const {
  if (entries_.size() == 0) return false;
  std::atomic<bool> found = false;
  for_each_stretch(1, entries_.size(), 16384, [&](auto, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end && !found.load(std::memory_order_relaxed); ++i) {
      const Entry& before = entries_[i - 1];
      const Offset bytes =
          before.bytes == too_many_bytes ? layout.blocks[before.block].bytes : before.bytes;
      if (before.address + bytes > entries_[i].address) found = true;
    }
  });
  return found;
}

AddressIndex AddressIndex::merged(const Layout& layout, const AddressIndex& a,
                                  const AddressIndex& b) {
  AddressIndex both;
  Buffer<Entry>& entries = both.entries_;
  entries.resize(a.entries_.size() + b.entries_.size());
  std::merge(a.entries_.begin(), a.entries_.end(), b.entries_.begin(), b.entries_.end(),
             entries.begin(), by_address);
  const Entry* end = std::remove_if(entries.begin(), entries.end(), [&](const Entry& entry) {
    return layout.blocks[entry.block].kind != Kind::owner;
  });
  entries.resize(end - entries.begin());
  both.build_levels();
  return both;
}

}  // namespace theca::detail
