#pragma once

#include <theca/core/builder.hpp>
#include <theca/core/error.hpp>
#include <theca/core/input.hpp>
#include <theca/core/kokkos.hpp>
#include <theca/dict/limits.hpp>
#include <theca/hierarchy/stream.hpp>
#include <theca/mpi/ranks.hpp>
#include <theca/mpi/route_steps.hpp>
#include <theca/ragged/build/allocate.hpp>
#include <theca/ragged/ragged.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>

namespace theca::detail {

/// The way from a rank's keys to their owners, and back. An owner gets them rank after rank, and
/// each rank's in order. Every call is collective, and throws on all ranks or none.
template <ExecutionSpace Exec, class K>
class Route {
  template <class T>
  using Array = ArrayOn<T, Exec>;

 public:
  /// It is the first step of a `call`.
  template <InputArray Keys>
  Route(const Builder<Exec>& builder, const Ranks& ranks, const std::string& call,
        const std::string& label, const Keys& keys)
      : builder_(builder), ranks_(ranks), label_(label) {
    Array<K> sorted;
    ranks_.together([&](Notice& notice) {
      notice.call = call;
      if (keys.size() > UINT32_MAX)
        fail("\"", label, "\" was given ", keys.size(), " keys in one call, which is over the ",
             "limit of 2^32 - 1 for a rank. Use more ranks or more calls.");
      const auto input = input_of(builder_, keys);
      order_ = order_by_owner(builder_, input.span(), ranks_.size(), sent_);
      sorted = permuted(builder_, input.data, span_of(order_));
    });
    received_ = ranks_.swap_counts(sent_);
    keys_ = exchange(sorted.data(), sent_, received_);
  }

  /// The keys that this rank owns, as a View.
  auto keys() const { return unmanaged_view(keys_); }

  /// Sends value or row i to the owner of key i.
  template <InputArray Values>
  auto deliver(const Values& values) const {
    Array<InputElement<Values>> sorted;
    ranks_.together([&] {
      check_lengths(label_, order_.size(), values.size(), "values");
      sorted = permuted(builder_, input_of(builder_, values).data, span_of(order_));
    });
    return exchange(sorted.data(), sent_, received_);
  }
  template <class V>
  RaggedOn<V, Exec> deliver(const RaggedOn<V, Exec>& rows) const {
    RaggedOn<V, Exec> sorted;
    ranks_.together([&] {
      check_lengths(label_, order_.size(), rows.size(), "rows");
      sorted = permuted(builder_, rows, span_of(order_));
    });
    return exchange(sorted, sent_, received_);
  }

  /// Takes a value or row for each of `keys()`, and gives those for this rank's keys, in order.
  template <class T>
  Array<T> answer(const Array<T>& answers) const {
    const Array<T> sorted = exchange(answers.data(), received_, sent_);
    return in_key_order<Array<T>>(sorted.data());
  }
  template <class V>
  RaggedOn<V, Exec> answer(const RaggedOn<V, Exec>& answers) const {
    return in_key_order<RaggedOn<V, Exec>>(exchange(answers, received_, sent_));
  }

 private:
  static Span<const std::uint32_t> span_of(const Array<std::uint32_t>& array) {
    return {array.data(), array.size()};
  }

  template <class Result, class Sorted>
  Result in_key_order(const Sorted& sorted) const {
    Result result;
    ranks_.together([&] {
      result = restored(builder_, sorted, span_of(order_));
      fence(builder_.exec, "theca::route");
    });
    return result;
  }

  template <class T>
  Array<T> exchange(const T* values, const Counts& sent, const Counts& received) const {
    Array<T> arrived;
    const auto allocate = [&] {
      arrived =
          builder_.template array<T>("theca::route", std::reduce(received.begin(), received.end()));
      return arrived.data();
    };
    ranks_.exchange(*open_stream(builder_.exec), sizeof(T), values, sent, allocate, received);
    return arrived;
  }

  template <class V>
  RaggedOn<V, Exec> exchange(const RaggedOn<V, Exec>& rows, const Counts& sent,
                             const Counts& received) const {
    const auto& contents = Internals::contents(rows);
    const RaggedBuilder<Exec> ragged(builder_.exec, rows.label(), builder_.workspace);
    Array<std::size_t> lengths, offsets;
    Counts values_sent;
    ranks_.together([&] {
      lengths = lengths_of(builder_, contents.last_level());
      values_sent = value_counts(builder_, contents.last_level(), sent);
    });
    const auto allocate = [&] {
      offsets = ragged.offsets(std::reduce(received.begin(), received.end()));
      return offsets.data() + 1;
    };
    ranks_.exchange(*open_stream(builder_.exec), sizeof(std::size_t), lengths.data(), sent,
                    allocate, received);
    ranks_.together([&] { ragged.scan_in_place(offsets); });
    const Counts values_received = ranks_.swap_counts(values_sent);
    return ragged.finish(offsets, exchange(contents.values.data(), values_sent, values_received));
  }

  Builder<Exec> builder_;
  Ranks ranks_;
  std::string label_;
  Array<std::uint32_t> order_;  // the positions of this rank's keys, by owner
  Counts sent_, received_;
  Array<K> keys_;
};

}  // namespace theca::detail
