#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/type_name.hpp>
#include <theca/dict/dict.hpp>
#include <theca/dict/lookup.hpp>
#include <theca/dict/make_dict.hpp>
#include <theca/mpi/ranks.hpp>
#include <theca/mpi/route.hpp>

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <typeinfo>

namespace theca {

/// A Dict spread over ranks by the hash of its keys, for one that is too large for a GPU. Lookups
/// are collective: every rank calls them, each with its own keys, or none.
///
///     const auto dict = theca::group_by_key(MPI_COMM_WORLD, "neighbours", from, to);
///     const theca::Ragged<long> neighbours = dict.find(frontier);
template <class K, class V, KokkosDevice Device = DefaultDevice>
class DistributedDict {
 public:
  using key_type = K;
  using value_type = V;
  using execution_space = typename Device::execution_space;

  /// For the builders. Collective.
  DistributedDict(const detail::Ranks& ranks, const Dict<K, V, Device>& local)
      : ranks_(ranks),
        local_(local),
        size_(ranks.sum(local.size())),
        name_(" in dictionary " + std::to_string(ranks.next_number())) {}

  /// The keys on all ranks together.
  std::uint64_t size() const { return size_; }
  /// The keys that `owner_of` gives this rank, as an ordinary Dict. It shares their values.
  Dict<K, V, Device> local() const { return local_; }

  /// A copy of the row of each key, empty where there is none.
  template <detail::KeysFor<Dict<K, V, Device>> Keys>
  Ragged<V, Device> find(const execution_space& exec, const Keys& keys,
                         Workspace* workspace = nullptr) const {
    const detail::ToolsRegion region("theca::distributed_find");
    const Route route = route_for("find", {exec, workspace}, keys);
    Ragged<V, Device> rows;
    ranks_.together([&] { rows = theca::find(exec, local_, route.keys(), workspace); });
    return route.answer(rows);
  }
  template <detail::KeysFor<Dict<K, V, Device>> Keys>
  Ragged<V, Device> find(const Keys& keys, Workspace* workspace = nullptr) const {
    return find(execution_space(), keys, workspace);
  }

  /// Whether each key is there.
  template <detail::KeysFor<Dict<K, V, Device>> Keys>
  Kokkos::View<bool*, Device> contains(const execution_space& exec, const Keys& keys) const {
    const detail::ToolsRegion region("theca::distributed_contains");
    const Route route = route_for("contains", {exec}, keys);
    detail::DualArray<bool, Device> found;
    ranks_.together([&] {
      found = detail::Builder<execution_space>{exec}.template array<bool>("theca::found",
                                                                          route.keys().size());
      theca::contains(exec, local_, route.keys(), found.view());
    });
    return route.answer(found).view();
  }
  template <detail::KeysFor<Dict<K, V, Device>> Keys>
  Kokkos::View<bool*, Device> contains(const Keys& keys) const {
    return contains(execution_space(), keys);
  }

 private:
  using Route = detail::Route<execution_space, K>;

  template <class Keys>
  Route route_for(const char* call, const detail::Builder<execution_space>& builder,
                  const Keys& keys) const {
    return {builder, ranks_, call + name_, local_.label(), keys};
  }

  detail::Ranks ranks_;
  Dict<K, V, Device> local_;
  std::uint64_t size_;
  std::string name_;  // the same on all ranks, as labels need not be
};

namespace detail {

/// Sends each entry to its owner, which calls `build(keys, values or rows)` on what it gets.
template <class V, class Exec, class Keys, class Values, class Build>
auto build_distributed(const char* call, const Exec& exec, MPI_Comm comm, const std::string& label,
                       const Keys& keys, const Values& values, const Build& build) {
  using K = InputElement<Keys>;
  const ToolsRegion region("theca::distributed_build");
  const Ranks ranks(comm);
  static const std::string types =
      text(" with keys of ", type_name(typeid(K)), " (", sizeof(K), " bytes) and values of ",
           type_name(typeid(V)), " (", sizeof(V), " bytes)");
  const Route<Exec, K> route({exec}, ranks, call + types, label, keys);
  const auto delivered = route.deliver(values);
  DictOn<K, V, Exec> local;
  ranks.together([&] { local = build(route.keys(), delivered); });
  return DistributedDict<K, V, typename Exec::device_type>(ranks, local);
}

}  // namespace detail

/// Collective. Each rank gives any keys, with their rows. A key that is repeated, on one rank or
/// several, throws unless `rule` says otherwise; input counts as rank after rank.
template <ExecutionSpace Exec, InputArray Keys, class V, DictRule Rule = UniqueKeys>
auto make_dict(const Exec& exec, MPI_Comm comm, const std::string& label, const Keys& keys,
               const detail::RaggedOn<V, Exec>& rows, const Rule& rule = {}) {
  return detail::build_distributed<V>("make_dict", exec, comm, label, keys, rows,
                                      [&](const auto& own_keys, const auto& own_rows) {
                                        return make_dict(exec, label, own_keys, own_rows, rule);
                                      });
}

template <InputArray Keys, class V, DictRule Rule = UniqueKeys>
auto make_dict(MPI_Comm comm, const std::string& label, const Keys& keys, const Ragged<V>& rows,
               const Rule& rule = {}) {
  return make_dict(Kokkos::DefaultExecutionSpace(), comm, label, keys, rows, rule);
}

/// Collective. A key's row has its values from all ranks, rank after rank and each in order.
template <ExecutionSpace Exec, InputArray Keys, InputArray Values>
auto group_by_key(const Exec& exec, MPI_Comm comm, const std::string& label, const Keys& keys,
                  const Values& values) {
  return detail::build_distributed<detail::InputElement<Values>>(
      "group_by_key", exec, comm, label, keys, values,
      [&](const auto& own_keys, const auto& own_values) {
        return group_by_key(exec, label, own_keys, detail::unmanaged_view(own_values));
      });
}

template <InputArray Keys, InputArray Values>
auto group_by_key(MPI_Comm comm, const std::string& label, const Keys& keys, const Values& values) {
  return group_by_key(Kokkos::DefaultExecutionSpace(), comm, label, keys, values);
}

}  // namespace theca
