// Random shapes, builders and sequences of operations, against the standard library.
#include <algorithm>
#include <numeric>

#include "ragged/shapes.hpp"

namespace theca::test::random_ragged {

template <class T>
struct Shift {
  KOKKOS_FUNCTION void operator()(std::size_t row, std::size_t position, T& value) const {
    value = static_cast<T>(static_cast<int>(value + row + 3 * position) % 100);
  }
};

struct NotAMultiple {
  int divisor;
  KOKKOS_FUNCTION bool operator()(double value) const {
    return static_cast<int>(value) % divisor != 0;
  }
};

/// A Ragged, and the vectors that it should equal.
template <class T>
class Trial {
 public:
  explicit Trial(int seed) : random_(seed) {
    const std::size_t longest = std::size_t{1} << below(15), values = std::size_t{1} << below(17);
    model_.resize(below(2 * values / longest + 2));
    for (auto& row : model_) row.resize(below(4) == 0 ? 0 : below(longest + 2));
    if (!model_.empty() && below(3) == 0) model_[below(model_.size())].resize(values);
    for (auto& row : model_)
      for (T& value : row) value = static_cast<T>(below(100));
  }

  void run() {
    build();
    for (int step = 0; step < 6; ++step) {
      ASSERT_TRUE(to_vectors(ragged_) == model_) << "before step " << step;
      ASSERT_TRUE(to_vector(reduce_rows(ragged_, 5.0, Plus(), Identity(), workspace())) == sums());
      change();
    }
    EXPECT_TRUE(to_vectors(ragged_) == model_);
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  Workspace* workspace() { return below(2) == 0 ? &workspace_ : nullptr; }

  void build() {
    ragged_ = make_ragged("source", model_);
    const Replay<T> replay{ragged_.view_device()};
    const std::size_t rows = model_.size(), count = ragged_.value_count(), builder = below(6);
    if (builder == 0) ragged_ = make_ragged<T>("r", rows, replay, workspace());
    if (builder == 1) ragged_ = make_ragged<T>("r", rows, replay, replay, workspace());
    if (builder == 2)
      ragged_ = make_ragged_once<T>("r", rows, count * (1 + below(2)), replay, workspace());
    if (builder == 3) ragged_ = adopt_ragged("r", ragged_.offsets(), ragged_.modify_values());
    if (builder == 4) build_from_pairs();
  }

  void build_from_pairs() {
    std::vector<std::size_t> row_of, taken(model_.size());
    for (std::size_t row = 0; row < model_.size(); ++row)
      row_of.insert(row_of.end(), model_[row].size(), row);
    std::shuffle(row_of.begin(), row_of.end(), random_);
    std::vector<T> values(row_of.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = model_[row_of[i]][taken[row_of[i]]++];
    ragged_ = make_ragged_from_pairs("r", model_.size(), row_of, values, workspace());
  }

  void change() {
    const std::size_t operation = below(5);
    if (operation == 0) {
      sort_rows(ragged_, Greater(), workspace());
      for (auto& row : model_) std::sort(row.rbegin(), row.rend());
    } else if (operation == 1) {
      unique_rows(ragged_, Equal(), workspace());
      for (auto& row : model_) row.erase(std::unique(row.begin(), row.end()), row.end());
    } else if (operation == 2) {
      const NotAMultiple keep{static_cast<int>(2 + below(9))};
      filter_rows(ragged_, keep, workspace());
      for (auto& row : model_) std::erase_if(row, std::not_fn(keep));
    } else if (operation == 3) {
      for_each_value(ragged_, Shift<T>());
      for (std::size_t row = 0; row < model_.size(); ++row)
        for (std::size_t j = 0; j < model_[row].size(); ++j) Shift<T>()(row, j, model_[row][j]);
    } else {
      for (const Span<T> row : ragged_.modify_host()) std::reverse(row.begin(), row.end());
      ragged_.sync_device();
      for (auto& row : model_) std::reverse(row.begin(), row.end());
    }
  }

  std::vector<double> sums() const {
    std::vector<double> sums(model_.size());
    for (std::size_t row = 0; row < sums.size(); ++row)
      sums[row] = std::accumulate(model_[row].begin(), model_[row].end(), 5.0);
    return sums;
  }

  std::mt19937_64 random_;
  Workspace workspace_;
  Vectors<T> model_;
  Ragged<T> ragged_;
};

TEST(RandomRagged, AgreesWithTheStandardLibrary) {
  for (int seed = 0; seed < seed_count(120) && !HasFailure(); ++seed) {
    SCOPED_TRACE(detail::text("seed ", seed));
    seed % 2 == 0 ? Trial<std::int8_t>(seed).run() : Trial<double>(seed).run();
  }
}

}  // namespace theca::test::random_ragged
