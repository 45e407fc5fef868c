#pragma once
// Evaluates queries that are sorted by mixture, and roughly by x.
//
// Neighbours in that order are so close that most tables have no knot between them. A warp takes a
// run of neighbours and sums those tables once, into one straight line. It does the same with the
// remaining, bent ones for each part of the run. Most of what is then left has a single knot in the
// part, and is staged in scratch memory. Only the rest is searched for each query.

#include <theca/core/team.hpp>
#include <theca/table/stretch.hpp>

#include <cstddef>
#include <cstdint>

namespace theca::detail {

/// `Queries` has, for each position i in the sorted order, `mixture(i)`, `x(i)` and `row(i)`, where
/// the result goes. A mixture that is `mixtures.count` gives NaN.
template <ExecutionSpace Exec, TableNumber T, int Channels, class Queries>
struct RunKernel {
  static constexpr unsigned part_size = 32, run_size = 128;
  /// A run with more bent terms than this leaves all its terms to its parts.
  static constexpr unsigned most_bent = 384;
  /// A part's terms that need a search are done in groups of up to this many.
  static constexpr unsigned most_searched = 96;
  /// Fewer bent terms than this are searched for each query, which costs less than sorting them.
  static constexpr unsigned worth_sharing = 6;

  /// These bounds give a thread 128 registers, or more for many channels.
  struct Team : detail::Team<Exec, part_size> {
    using Bounds = Kokkos::LaunchBounds<sizeof(T) * Channels <= 64 ? 512 : 256, 1>;
    KOKKOS_FUNCTION Team(std::size_t team, unsigned thread)
        : detail::Team<Exec, part_size>{team, thread} {}
  };
  using Sum = Values<T, Channels>;

  struct Scratch {
    T x[run_size];
    std::uint32_t bent[most_bent];
    std::uint32_t searched[most_searched];
    Stretch<T, Channels> line;
    T* rows[part_size];
    union {
      Kink<T, Channels> kinks[part_size];
      T results[part_size * Channels];
    };
  };

  MixtureArrays<T, Channels> mixtures;
  Queries queries;
  std::uint32_t count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const auto first = static_cast<std::uint32_t>(team.index * run_size);
    const std::uint32_t size = count - first < run_size ? count - first : run_size;
    // All of a lane's loads are under way before it waits for one.
    T xs[run_size / Team::lanes];
    THECA_UNROLL
    for (unsigned k = 0; k < run_size / Team::lanes; ++k) {
      const unsigned i = k * Team::lanes + team.lane();
      xs[k] = queries.x(first + (i < size ? i : 0));
    }
    const std::uint32_t last_mixture = queries.mixture(first + size - 1);
    THECA_UNROLL
    for (unsigned k = 0; k < run_size / Team::lanes; ++k)
      scratch.x[k * Team::lanes + team.lane()] = xs[k];

    for (std::uint32_t begin = 0, end = 0; begin < size; begin = end) {
      const std::uint32_t mixture = queries.mixture(first + begin);
      const auto is_same = [&](std::uint32_t i) { return queries.mixture(first + i) == mixture; };
      end = mixture == last_mixture ? size : bisect(begin + 1, size, is_same);
      team.warp_barrier();
      const Bent bent = narrow(team, scratch, mixture, {scratch.x + begin, end - begin});
      for (std::uint32_t done = begin; done < end; done += part_size) {
        const Span<const T> part(scratch.x + done, end - done < part_size ? end - done : part_size);
        Sum sums[per_lane] = {};
        evaluate(team, scratch, bent, part, sums);
        store(team, scratch, first + done, part, mixture < mixtures.count, sums);
      }
    }
  }

 private:
  static constexpr unsigned per_lane = part_size / Team::lanes;

  /// The terms that a run leaves to its parts.
  struct Bent {
    std::uint32_t count;
    /// If they are not listed in the scratch memory, they follow each other from `first` on.
    bool listed;
    std::uint32_t first;

    KOKKOS_FORCEINLINE_FUNCTION std::uint32_t place(const Scratch& scratch, std::uint32_t k) const {
      return listed ? scratch.bent[k] : first + k;
    }
  };

  /// Calls `f(k, i)` for each of this lane's queries: its k-th, and the i-th of the part.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION static void for_own(const Team& team, Span<const T> part,
                                                  const F& f) {
    for (unsigned k = 0, i = team.lane(); k < per_lane && i < part.size(); ++k, i += Team::lanes)
      f(k, i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_line(const Team& team, const Stretch<T, Channels>& line,
                                            Span<const T> part, Sum* sums) const {
    const IndexShape<T>& shape = mixtures.tables.shape;
    for_own(team, part,
            [&](unsigned k, unsigned i) { line.add_to(sums[k], shape.clamp(part[i])); });
  }

  /// Sums the terms that are straight over all of `xs` into the scratch memory's line.
  KOKKOS_FORCEINLINE_FUNCTION Bent narrow(const Team& team, Scratch& scratch, std::uint32_t mixture,
                                          Span<const T> xs) const {
    const SetArrays<T, Channels>& tables = mixtures.tables;
    const std::uint32_t first = mixtures.first_term(mixture);
    const std::uint32_t end = mixture < mixtures.count ? mixtures.first_term(mixture + 1) : first;
    Stretch<T, Channels> line(team, tables.shape, xs);
    const auto at = tables.cursor(line.low());
    unsigned bent = 0;
    for (std::uint32_t done = first; done < end && bent <= most_bent; done += Team::lanes) {
      const std::uint32_t k = done + team.lane();
      bool is_bent = false;
      if (k < end) {
        const Term<T> term = mixtures.terms[k];
        const auto segment = at.find(tables.points, term.table);
        is_bent = !line.add_if_straight(term.weight, segment, tables.rule(segment.position));
      }
      const unsigned place = join_list(team, is_bent, bent);
      if (is_bent && place < most_bent) scratch.bent[place] = k;
    }
    if (bent > most_bent) return {end - first, false, first};
    line.join(team);
    if (team.lane() == 0) scratch.line = line;
    team.warp_barrier();
    return {bent, true, first};
  }

  /// Adds those of the bent terms that are straight or Kinks over `part`, and lists the others in
  /// the scratch memory. Gives their number. It stops, moving `done` on, when that list is full.
  KOKKOS_FORCEINLINE_FUNCTION unsigned share(const Team& team, Scratch& scratch, const Bent& bent,
                                             std::uint32_t& done, Span<const T> part,
                                             Sum* sums) const {
    const SetArrays<T, Channels>& tables = mixtures.tables;
    Stretch<T, Channels> line(team, tables.shape, part);
    const auto at = tables.cursor(line.low());
    unsigned searched = 0, kinks = 0;
    for (bool more = true; more;) {
      std::uint32_t place = 0, position = 0;
      T weight = 0;
      bool is_bent = false;
      if (done + team.lane() < bent.count) {
        place = bent.place(scratch, done + team.lane());
        const Term<T> term = mixtures.terms[place];
        const auto segment = at.find(tables.points, term.table);
        position = segment.position;
        weight = term.weight;
        is_bent = !line.add_if_straight(weight, segment, tables.rule(position));
      }
      const bool is_kink = is_bent && line.has_one_kink(tables, position);
      const unsigned as_kink = join_list(team, is_kink, kinks);
      const unsigned as_searched = join_list(team, is_bent && !is_kink, searched);
      if (is_kink)
        scratch.kinks[as_kink].set(tables.points + position, weight);
      else if (is_bent)
        scratch.searched[as_searched] = place;
      done += Team::lanes;
      more = done < bent.count && searched + Team::lanes <= most_searched;
      if (more && kinks + Team::lanes <= part_size) continue;
      team.warp_barrier();
      for_own(team, part, [&](unsigned k, unsigned i) {
        const T x = tables.shape.clamp(part[i]);
        for (unsigned kink = 0; kink < kinks; ++kink) scratch.kinks[kink].add_to(sums[k], x);
      });
      team.warp_barrier();
      kinks = 0;
    }
    line.join(team);
    add_line(team, line, part, sums);
    return searched;
  }

  KOKKOS_FORCEINLINE_FUNCTION void evaluate(const Team& team, Scratch& scratch, const Bent& bent,
                                            Span<const T> part, Sum* sums) const {
    const SetArrays<T, Channels>& tables = mixtures.tables;
    if (bent.listed) add_line(team, scratch.line, part, sums);
    for (std::uint32_t done = 0; done < bent.count;) {
      const bool shares = bent.count >= worth_sharing;
      unsigned searched = bent.count;
      if (shares)
        searched = share(team, scratch, bent, done, part, sums);
      else
        done = bent.count;
      const std::uint32_t* const places = shares ? scratch.searched : scratch.bent;
      const auto term_of = [&](std::uint32_t k) { return mixtures.terms[places[k]]; };
      for_own(team, part,
              [&](unsigned k, unsigned i) { tables.add(sums[k], part[i], 0, searched, term_of); });
      team.warp_barrier();
    }
  }

  /// Rows are scattered, so neighbouring lanes write one together, in fewer transactions.
  KOKKOS_FORCEINLINE_FUNCTION void store(const Team& team, Scratch& scratch, std::uint32_t first,
                                         Span<const T> part, bool known, const Sum* sums) const {
    for_own(team, part, [&](unsigned k, unsigned i) {
      scratch.rows[i] = queries.row(first + i);
      const bool defined = known && !std::isnan(part[i]);
      for (int c = 0; c < Channels; ++c)
        scratch.results[i * Channels + c] = defined ? sums[k].channel[c] : not_a_number<T>;
    });
    team.warp_barrier();
    for (unsigned i = team.lane(); i < part.size() * Channels; i += Team::lanes)
      scratch.rows[i / Channels][i % Channels] = scratch.results[i];
    team.warp_barrier();
  }
};

/// Queues the evaluation of queries that are sorted by mixture and x. There is a table.
template <ExecutionSpace Exec, class T, int Channels, class Queries>
void evaluate_runs(const Exec& exec, const char* label, const MixtureArrays<T, Channels>& mixtures,
                   const Queries& queries, std::uint32_t count) {
  using Kernel = RunKernel<Exec, T, Channels, Queries>;
  launch_teams(label, exec, ceil_div(count, Kernel::run_size), Kernel{mixtures, queries, count});
}

}  // namespace theca::detail
