// The whole call to theca::mirror, with layout and allocation, beside the other ways.
#include "hierarchy/baselines.hpp"

namespace theca::perf::upload {

/// The median time to mirror, without the time to free.
template <class T>
double mirror_ms(const std::shared_ptr<T>& host, Mirror<T>& mirror) {
  return median_ms([&] { mirror = theca::mirror(host); }, 7, [&] { mirror = {}; });
}

/// So that sync_host has every value to write.
void negate(const Handle<Reactor>& device, std::size_t leaves) {
  Kokkos::parallel_for(
      "perf::negate", leaves, KOKKOS_LAMBDA(std::uint32_t leaf) {
        for (double& value : const_cast<Vector<double>&>(leaf_at(*device, leaf))) value = -value;
      });
}

void beside_baselines(Comparison& comparison, const Size& size) {
  const auto host = std::make_shared<Reactor>();
  fill(*host, size);
  const Census census = take_census(*host);
  Mirror<Reactor> mirror;
  comparison.figure("first_call_ms", once_ms([&] { mirror = theca::mirror(host); }));
  const double upload_ms = mirror_ms(host, mirror);
  comparison.theca(upload_ms);
  comparison.require(sum_on_device(mirror.view_device(), census.leaves) == census.sum, "the sum");
  comparison.figure("values_MB", census.values * sizeof(double) / 1e6);
  comparison.figure("device_MB", mirror.device_bytes() / 1e6);

  const double sync_host_ms = median_ms([&] { mirror.sync_host(); }, 5,
                                        [&] { negate(mirror.modify_device(), census.leaves); });
  comparison.figure("sync_host_ms", sync_host_ms);
  comparison.figure("sync_host_over_upload", sync_host_ms / upload_ms);
  comparison.figure("sync_device_ms",
                    median_ms([&] { mirror.sync_device(); }, 5, [&] { mirror.modify_host(); }));
  comparison.require(take_census(*host).sum == census.sum, "the host's sum after sync_host");

  comparison.baseline("pinned_copy", pinned_copy_ms(census.values * sizeof(double)));
  Flat flat;
  comparison.baseline("by_hand", median_ms([&] { flat = flatten(*host); },
                                           census.values < 50'000'000 ? 3 : 1, [&] { flat = {}; }));
  // Millions of device allocations take minutes.
  if (census.leaves > 1'000'000 && !detail::host_accessible<DefaultDevice> &&
      option("per_array") != "all")
    return;
  if (option("per_array") == "none") return;
  comparison.baseline("view_per_array", view_per_array_ms(*host));
#ifdef KOKKOS_ENABLE_CUDA
  comparison.baseline("cudaMalloc_per_array", cuda_malloc_per_array_ms(*host));
#endif
}

/// Raw pointers may overlap, which takes a sort of their addresses to rule out.
void with_raw_pointers(Comparison& comparison, const Size& size) {
  const auto raw = std::make_shared<Level<top, Owned>>();
  const auto vectors = std::make_shared<Reactor>();
  fill(*raw, size);
  fill(*vectors, size);
  Mirror<Level<top, Owned>> raw_mirror;
  Mirror<Reactor> vector_mirror;
  comparison.theca(mirror_ms(raw, raw_mirror));
  comparison.baseline("vectors", mirror_ms(vectors, vector_mirror));
  const Census census = take_census(*raw);
  comparison.require(sum_on_device(raw_mirror.view_device(), census.leaves) == census.sum,
                     "the sum");
}

const Size tiny{"64_arrays", {2, 2, 2, 2, 2, 2}, 16};

const bool registered = [] {
  for (const Size* size : {&medium, &many, &large, &tiny})
    add("mirror/" + size->name, [=](Comparison& c) { beside_baselines(c, *size); });
  for (const Size* size : {&medium, &many})
    add("mirror_raw_pointers/" + size->name, [=](Comparison& c) { with_raw_pointers(c, *size); });
  return true;
}();

}  // namespace theca::perf::upload
