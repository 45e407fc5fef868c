#include "support/failures.hpp"

#include "ragged/shapes.hpp"

namespace theca::test::ragged_failures {

/// One row is long enough for a sort to need a spare array.
Vectors<int> some_rows() { return random_rows({3, 0, 33'000, 40}, 50); }

TEST(RaggedWithoutMemory, BuildsNothingAndLeaksNothing) {
  const Vectors<int> rows = random_rows({3, 0, 40}, 50);
  const auto source = make_ragged("source", rows);
  const Replay<int> replay{source.view_device()};
  const std::vector<int> row_of(300'000, 1);
  const auto offsets = to_view(std::vector{0, 3});
  const std::function<void()> attempts[] = {
      [&] { to_vectors(make_ragged("r", std::vector{rows})); },
      [&] { make_ragged<int>("r", 3, replay); },
      [&] { make_ragged<int>("r", 3, replay, replay); },
      [&] { make_ragged<Ragged<int>>("r", 3, replay); },
      [&] { make_ragged_once<int>("r", 3, 43, replay); },
      [&] { make_ragged_from_pairs("r", 3, row_of, row_of); },
      [&] { Appender<int>("r", 3, replay).compact(); },
      [&] { adopt_ragged("r", offsets, source); },
      [&] { transform_values("r", source, Identity()); },
      [&] { reduce_rows(source); },
      [&] {
        Workspace workspace;
        make_ragged<int>("r", 3, replay, &workspace);
      }};
  for (const auto& attempt : attempts)
    EXPECT_TRUE(survives_failed_allocations(attempt, [&] { EXPECT_EQ(to_vectors(source), rows); }))
        << "attempt " << &attempt - attempts;
}

TEST(RaggedWithoutMemory, KeepsItsRows) {
  const Vectors<int> rows = some_rows();
  for (const auto change :
       {+[](Ragged<int>& r) { sort_rows(r); }, +[](Ragged<int>& r) { unique_rows(r); }}) {
    auto ragged = make_ragged("r", rows);
    EXPECT_TRUE(survives_failed_allocations([&] { change(ragged); },
                                            [&] { EXPECT_TRUE(to_vectors(ragged) == rows); }));
    EXPECT_FALSE(to_vectors(ragged) == rows);
  }
}

TEST(RaggedWithoutMemory, KeepsLargeValuesWithTheirKeys) {
  Vectors<Awkward> rows(1);
  for (int key = 100; key > 0; --key) rows[0].emplace_back(key);
  auto keys = make_ragged("keys", rows), values = make_ragged("values", rows);
  EXPECT_TRUE(
      survives_failed_allocations([&] { sort_rows_by_key(keys, values, ByKey()); },
                                  [&] { EXPECT_TRUE(to_vectors(keys) == to_vectors(values)); }));
  EXPECT_EQ(to_vectors(values)[0][0].key, 1);
}

}  // namespace theca::test::ragged_failures
