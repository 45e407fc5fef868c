// The collective calls at each size, beside bare MPI around Theca's own local containers.
#include "mpi/plain.hpp"

namespace theca::perf::wide {

using plain::Words;

KOKKOS_INLINE_FUNCTION std::size_t length_of(std::size_t row) { return 1 + scramble(row) % 23; }

void broadcast_vectors(Comparison& comparison, std::size_t count) {
  std::vector<std::vector<float>> host(my_rank() == 0 ? count / 12 : 0);
  for (std::size_t i = 0; i < host.size(); ++i) host[i].assign(length_of(i), 1);
  comparison.race([&] { static_cast<void>(broadcast(MPI_COMM_WORLD, 0, &host)); },
                  [&] {
                    std::vector<std::size_t> offsets{0};
                    for (const auto& row : host) offsets.push_back(offsets.back() + row.size());
                    std::vector<float> values;
                    values.reserve(offsets.back());
                    for (const auto& row : host)
                      values.insert(values.end(), row.begin(), row.end());
                    plain::broadcast(offsets);
                    plain::broadcast(values);
                  });
  const auto rows = broadcast(MPI_COMM_WORLD, 0, &host);
  std::size_t wrong = 0;
  Kokkos::parallel_reduce(
      "perf::check", count / 12,
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) {
        const auto row = span(span(*rows)[i]);
        sum += row.size() != length_of(i) || row.back() != 1;
      },
      wrong);
  require_everywhere(comparison, wrong == 0, "the rows");
}

void broadcast_ragged(Comparison& comparison, std::size_t count) {
  const bool sends = my_rank() == 0;
  Ragged<float> rows = make_ragged<float>(
      "rows", sends ? count / 12 : 0, KOKKOS_LAMBDA(std::size_t i) { return length_of(i); },
      KOKKOS_LAMBDA(std::size_t, std::size_t) { return 1.0F; });
  const Kokkos::View<std::size_t*> offsets("perf::offsets", sends ? rows.size() + 1 : 0);
  const Kokkos::View<float*> values("perf::values", rows.value_count());
  comparison.race(
      [&] {
        Ragged<float> received;
        broadcast(MPI_COMM_WORLD, 0, sends ? rows : received);
      },
      [&] { plain::broadcast(offsets), plain::broadcast(values); });
  broadcast(MPI_COMM_WORLD, 0, rows);
  require_everywhere(comparison, rows.size() == count / 12, "the rows");
}

/// This rank's share of `count` random keys, each of which comes about four times.
Words keys_for(std::size_t count) {
  Words keys = uninitialized<std::uint64_t>(count / ranks());
  const std::size_t first = my_rank() * keys.size();
  Kokkos::parallel_for(
      "perf::keys", keys.size(),
      KOKKOS_LAMBDA(std::size_t i) { keys(i) = scramble(first + i) % (count / 4); });
  return keys;
}

void group(Comparison& comparison, std::size_t count) {
  const Words keys = keys_for(count);
  std::size_t own = 0, by_hand = 0;
  comparison.race([&] { own = group_by_key(MPI_COMM_WORLD, "rows", keys, keys).local().size(); },
                  [&] {
                    const plain::Routes routes = plain::route(keys);
                    const auto send = [&](std::vector<int> counts) {
                      return plain::exchange(plain::in_order(keys, routes.places), counts);
                    };
                    const Words received = send(routes.counts);
                    by_hand = group_by_key("rows", received, send(routes.counts)).size();
                  });
  require_everywhere(comparison, own == by_hand, "the number of keys");
}

Kokkos::View<bool*> plain_contains(const Dict<std::uint64_t, std::uint64_t>& local,
                                   const Words& keys) {
  plain::Routes routes = plain::route(keys);
  const auto places = routes.places;
  const Words asked = plain::exchange(plain::in_order(keys, places), routes.counts);
  const auto rows = local.view_device();
  const auto known = uninitialized<bool>(asked.size());
  Kokkos::parallel_for(
      "perf::answer", asked.size(),
      KOKKOS_LAMBDA(std::size_t i) { known(i) = rows.contains(asked(i)); });
  const auto answers = plain::exchange(known, routes.counts);
  auto found = uninitialized<bool>(keys.size());
  Kokkos::parallel_for(
      "perf::restore", keys.size(),
      KOKKOS_LAMBDA(std::size_t i) { found(i) = answers(places(i)); });
  return found;
}

void contains(Comparison& comparison, std::size_t count) {
  const Words keys = keys_for(count), held = keys_for(count / 2);
  const auto dict = group_by_key(MPI_COMM_WORLD, "rows", held, held);
  Kokkos::View<bool*> own, by_hand;
  comparison.race([&] { own = dict.contains(keys); },
                  [&] { by_hand = plain_contains(dict.local(), keys); });
  std::size_t wrong = 0;
  Kokkos::parallel_reduce(
      "perf::check", keys.size(),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) { sum += own(i) != by_hand(i); }, wrong);
  require_everywhere(comparison, wrong == 0, "the answers");
}

void require_equal(Comparison& comparison, const Ragged<std::uint64_t>& own,
                   const plain::Rows& by_hand) {
  const auto rows = own.view_device();
  std::size_t wrong = 0;
  Kokkos::parallel_reduce(
      "perf::check", rows.size(),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum) {
        sum += rows[i].size() != by_hand[i].size() ||
               (!rows[i].empty() && rows[i].back() != by_hand[i].back());
      },
      wrong);
  require_everywhere(comparison, wrong == 0, "the rows");
}

/// The size counts the values found: half of the keys have a row, of about four.
void find(Comparison& comparison, std::size_t count) {
  const Words keys = keys_for(count / 2), held = keys_for(count / 4);
  const auto dict = group_by_key(MPI_COMM_WORLD, "rows", held, held);
  Ragged<std::uint64_t> own;
  plain::Rows by_hand;
  comparison.race(
      [&] { own = dict.find(keys); },
      [&] {
        plain::Routes routes = plain::route(keys);
        auto found = theca::find(
            dict.local(), plain::exchange(plain::in_order(keys, routes.places), routes.counts));
        by_hand = plain::gather(
            plain::exchange_rows({found.offsets(), found.modify_values()}, routes.counts),
            routes.places);
      });
  require_equal(comparison, own, by_hand);
}

Dict<std::uint64_t, std::uint64_t> plain_dict(const Words& keys, const plain::Rows& rows) {
  plain::Routes routes = plain::route(keys);
  const auto places = routes.places, from = uninitialized<std::size_t>(keys.size());
  Kokkos::parallel_for(
      "perf::invert", keys.size(), KOKKOS_LAMBDA(std::size_t i) { from(places(i)) = i; });
  const plain::Rows got = plain::exchange_rows(plain::gather(rows, from), routes.counts);
  return make_dict("rows", plain::exchange(plain::in_order(keys, places), routes.counts),
                   adopt_ragged("rows", got.offsets, got.values), keep_first);
}

/// The size counts the values, in rows of 1 to 23.
void dict(Comparison& comparison, std::size_t count) {
  const Words keys = keys_for(count / 12);
  auto rows = make_ragged<std::uint64_t>(
      "rows", keys.size(), KOKKOS_LAMBDA(std::size_t i) { return length_of(i); },
      KOKKOS_LAMBDA(std::size_t i, std::size_t j) { return i + j; });
  Dict<std::uint64_t, std::uint64_t> own, by_hand;
  comparison.race([&] { own = make_dict(MPI_COMM_WORLD, "rows", keys, rows, keep_first).local(); },
                  [&] {
                    by_hand = plain_dict(keys, {rows.offsets(), rows.modify_values()});
                  });
  auto expected = theca::find(by_hand, keys);
  require_equal(comparison, theca::find(own, keys), {expected.offsets(), expected.modify_values()});
}

const bool registered = add_sweep("mpi/broadcast/vectors", broadcast_vectors) &&
                        add_sweep("mpi/broadcast/ragged", broadcast_ragged) &&
                        add_sweep("mpi/group_by_key", group) && add_sweep("mpi/make_dict", dict) &&
                        add_sweep("mpi/contains", contains) && add_sweep("mpi/find", find);

}  // namespace theca::perf::wide
