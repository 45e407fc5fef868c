#pragma once

#include <theca/core/dual_container.hpp>
#include <theca/core/error.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/core/pool.hpp>
#include <theca/core/type_name.hpp>
#include <theca/dict/dict.hpp>
#include <theca/hierarchy/stream.hpp>
#include <theca/mpi/ranks.hpp>

#include <mpi.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

namespace theca {
namespace detail {

template <class Container>
using ContentsType = std::remove_cvref_t<decltype(Internals::contents(std::declval<Container>()))>;

struct AnyNumber {
  void operator()(const auto& /*number*/) const {}
};

/// A container that is all in its arrays and a few numbers. Those that kernels grow are not.
template <class Container>
concept Portable =
    requires(ContentsType<Container> contents) { contents.for_each_number(AnyNumber()); };

/// Calls `f` with each array's size and each other number, always in the same order.
template <class Contents, class F>
void for_each_header_field(Contents& contents, std::vector<std::size_t>& sizes, const F& f) {
  for (std::size_t& size : sizes) f(size);
  contents.for_each_number(f);
}

template <Portable Container>
Container received_copy(const typename Container::execution_space& exec, const Ranks& ranks,
                        int root, const Container& container) {
  const bool sending = ranks.rank() == root;
  ContentsType<Container> contents;
  static const std::string call = [&] {
    std::string sizes;
    contents.for_each_array(
        [&](auto& array, ArrayRole) { sizes += text(' ', sizeof *array.data()); });
    return text("a broadcast of ", type_name(typeid(Container)), " (element sizes", sizes, ')');
  }();

  std::vector<std::size_t> sizes;
  std::string header;
  const StepNumbers from_root = ranks.together([&](Notice& notice) {
    ranks.name_call(notice, call, root);
    if (sending) contents = Internals::read(container);
    contents.for_each_array([&](auto& array, ArrayRole) { sizes.push_back(array.size()); });
    if (!sending) return;
    for_each_header_field(contents, sizes, [&](const auto& field) {
      header.append(reinterpret_cast<const char*>(&field), sizeof field);
    });
    header += container.label();
    notice.numbers[0] = header.size();
  });
  header.resize(from_root[0]);
  ranks.broadcast(header, root);
  const char* next = header.data();
  for_each_header_field(contents, sizes, [&](auto& field) {
    std::memcpy(&field, std::exchange(next, next + sizeof field), sizeof field);
  });

  ranks.broadcast(*open_stream(exec), root, [&](Notice&) {
    Message message;
    contents.for_each_array([&](auto& array, ArrayRole) {
      using Element = std::remove_pointer_t<decltype(array.data())>;
      if (!sending)
        array = take_array<Element, typename Container::device_type>(
            exec, "theca::broadcast", sizes[message.arrays.size()], Use::anywhere);
      message.arrays.emplace_back(reinterpret_cast<std::byte*>(array.data()),
                                  array.size() * sizeof *array.data());
    });
    return message;
  });
  return sending ? container : Container(next, contents);
}

template <class K, class V, class Device>
Dict<K, V, Device> received_copy(const typename Device::execution_space& exec, const Ranks& ranks,
                                 int root, const Dict<K, V, Device>& dict) {
  const auto index = received_copy(exec, ranks, root, dict.index(Internals()));
  return {index, received_copy(exec, ranks, root, dict.rows()), Internals()};
}

}  // namespace detail

/// A Ragged, Map, Dict, TableSet, Mixtures or Presummed.
template <class Container>
concept Broadcastable = requires(const Container& container, const detail::Ranks& ranks) {
  detail::received_copy({}, ranks, 0, container);
};

/// Makes `container` on every other rank a copy of the root rank's device half.
///
///     theca::Map<long, double> map;
///     if (rank == 0) map = theca::make_map("masses", ids, masses);
///     theca::broadcast(MPI_COMM_WORLD, 0, map);
template <Broadcastable Container>
void broadcast(const typename Container::execution_space& exec, MPI_Comm comm, int root,
               Container& container) {
  const detail::ToolsRegion region("theca::broadcast");
  container = detail::received_copy(exec, detail::Ranks(comm), root, container);
}

template <Broadcastable Container>
void broadcast(MPI_Comm comm, int root, Container& container) {
  broadcast(typename Container::execution_space(), comm, root, container);
}

}  // namespace theca
