#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "ragged/shapes.hpp"
#include "support/tools.hpp"

namespace theca::test::builders {

using Offsets = std::vector<std::size_t>;
using Builder = detail::Builder<Kokkos::DefaultExecutionSpace>;

/// Leaves 0xff in the arrays that the workspace will hand out for a few short rows.
void dirty(Workspace& workspace) {
  const Builder builder{{}, &workspace};
  for (const std::size_t size : {1, 4, 6})
    Kokkos::deep_copy(builder.array<std::size_t>("theca::dirty", size).view(), ~std::size_t{0});
}

TEST(RaggedBuilders, GiveTheOffsetsOfEmptyRowsOnDirtyMemory) {
  const std::pair<Lengths, Offsets> cases[] = {
      {{0, 2, 0, 3, 0}, {0, 0, 2, 2, 5, 5}}, {{0, 0, 0}, {0, 0, 0, 0}}, {{}, {0}}};
  for (const auto& [lengths, offsets] : cases) {
    const auto source = make_ragged("source", random_rows(lengths, 9));
    const Replay<int> replay{source.view_device()};
    const auto check = [&, expected = offsets](const auto& build) {
      Workspace workspace;
      dirty(workspace);
      EXPECT_EQ(to_vector(build(&workspace).offsets()), expected);
    };
    const std::size_t n = lengths.size();
    EXPECT_EQ(to_vector(source.offsets()), offsets);
    check([&](Workspace* w) { return make_ragged<int>("r", n, replay, w); });
    check([&](Workspace* w) { return make_ragged<int>("r", n, replay, replay, w); });
    check([&](Workspace* w) { return make_ragged_once<int>("r", n, 5, replay, w); });
  }
}

TEST(RaggedBuilders, AgreeOnEveryShape) {
  for (const Lengths& lengths : shapes()) {
    const Vectors<int> expected = random_rows(lengths, 1'000'000);
    const auto source = make_ragged("source", expected);
    const Replay<int> replay{source.view_device()};
    const std::size_t n = source.size(), count = source.value_count();
    EXPECT_TRUE(to_vectors(source) == expected);
    EXPECT_TRUE(to_vectors(make_ragged<int>("r", n, replay)) == expected);
    EXPECT_TRUE(to_vectors(make_ragged<int>("r", n, replay, replay)) == expected);
    EXPECT_TRUE(to_vectors(make_ragged_once<int>("r", n, count, replay)) == expected);
  }
}

TEST(RaggedBuilders, EmitManyRowsOfWhichSomeAreLong) {
  Lengths lengths = many_short_rows();
  for (std::size_t row = 100; row < 2100; ++row) lengths[row] += row < 140 ? 300 : row % 55;
  const Vectors<int> expected = random_rows(lengths, 1'000'000);
  const Replay<int> replay{make_ragged("source", expected).view_device()};
  EXPECT_TRUE(to_vectors(make_ragged<int>("r", lengths.size(), replay)) == expected);
  EXPECT_TRUE(to_vectors(make_ragged<int>("r", lengths.size(), replay, replay)) == expected);
  const auto nested = to_vectors(make_ragged<Ragged<int>>("r", lengths.size(), replay));
  EXPECT_TRUE(to_vectors(make_ragged("copy", nested)) == nested);
  for (std::size_t row = 0; row < lengths.size(); ++row)
    ASSERT_EQ(nested[row], Vectors<int>{expected[row]});
}

KERNEL_TEST(RaggedBuilders, SinglePassCallsEachRowOnce) {
  const Kokkos::View<int*> calls("test::calls", 500);
  const auto draw = KOKKOS_LAMBDA(std::size_t row, Emitter<int> & emit) {
    const int call = ++calls(row);
    for (std::size_t j = 0; j < row % 5; ++j) emit(call);
  };
  EXPECT_EQ(to_vectors(make_ragged_once<int>("draws", 500, 5000, draw))[499],
            (std::vector{1, 1, 1, 1}));
  EXPECT_EQ(to_vector(calls), std::vector(500, 1));
  for (const std::size_t capacity : {0, 999})
    EXPECT_TRUE(fails_with([&] { make_ragged_once<int>("draws", 500, capacity, draw); },
                           {"\"draws\" emitted 1000 values", "capacity"}));
}

TEST(RaggedBuilders, SinglePassKeepsLittleOfALooseCapacity) {
  const Vectors<int> expected = random_rows({600}, 99);
  const Replay<int> replay{make_ragged("source", expected).view_device()};
  for (const std::size_t capacity : {600, 1000, 90'000}) {
    Workspace workspace;
    const auto ragged = make_ragged_once<int>("r", 1, capacity, replay, &workspace);
    EXPECT_EQ(to_vectors(ragged), expected);
    // A large array that the result kept could not be lent again.
    const std::size_t bytes = workspace.bytes();
    Builder{{}, &workspace}.array<int>("theca::again", capacity);
    EXPECT_TRUE(capacity < 1200 || workspace.bytes() == bytes);
  }
}

KERNEL_TEST(RaggedBuilders, RefuseACallbackThatChangesItsMind) {
  for (const int change : {1, -1}) {
    const Kokkos::View<int*> calls("test::calls", 3);
    const auto fickle = KOKKOS_LAMBDA(std::size_t row, Emitter<int> & emit) {
      const int count = 4 + (calls(row)++ > 0 && row == 1 ? change : 0);
      for (int j = 0; j < count; ++j) emit(static_cast<int>(row));
    };
    Workspace workspace;
    EXPECT_TRUE(fails_with([&] { make_ragged<int>("fickle", 3, fickle, &workspace); },
                           {"row 1 of \"fickle\" emitted 4 values", change > 0 ? "and 5" : "and 3",
                            "make_ragged_once"}));
    // The workspace gives back the array that the build wrote.
    const auto written = Builder{{}, &workspace}.array<int>("theca::same", 12).view();
    EXPECT_EQ(to_vector(Kokkos::subview(written, std::pair(8, 12))), std::vector(4, 2));
  }
}

KERNEL_TEST(RaggedBuilders, RefuseImpossibleSizes) {
  const auto zero = KOKKOS_LAMBDA(std::size_t, std::size_t) { return 0; };
  const auto negative = KOKKOS_LAMBDA(std::size_t row) { return row == 2 ? -3 : 1; };
  const auto huge = KOKKOS_LAMBDA(std::size_t) { return std::size_t{1} << 44; };
  EXPECT_TRUE(fails_with([&] { make_ragged<int>("r", 4, negative, zero); }, {"row 2", "size -3"}));
  EXPECT_TRUE(
      fails_with([&] { make_ragged<int>("r", ~std::size_t{0}, negative, zero); }, {"-1 rows"}));
  EXPECT_TRUE(fails_with([&] { make_ragged<int>("r", 1 << 20, huge, zero); }, {"over the limit"}));
}

KERNEL_TEST(RaggedBuilders, TakeAnyTriviallyCopyableType) {
  const auto awkward = make_ragged<Awkward>(
      "awkward", 3, KOKKOS_LAMBDA(std::size_t row, Emitter<Awkward> & emit) {
        for (std::size_t j = 0; j < row; ++j) emit(Awkward(7));
      });
  EXPECT_EQ(to_vectors(awkward)[2], std::vector(2, Awkward(7)));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(awkward.view_host()[1].data()) % 128, 0U);
  const Vectors<bool> flags{{true}, {}, {false, true}};
  EXPECT_EQ(to_vectors(make_ragged("flags", flags)), flags);
  const Vectors<const char*> pointers{{"a", nullptr}};
  EXPECT_EQ(to_vectors(make_ragged("pointers", pointers)), pointers);
}

TEST(RaggedBuilders, CopyAnyRangeOfRanges) {
  const Vectors<int> expected{{1, 2}, {}};
  EXPECT_EQ(to_vectors(make_ragged("r", Vector<Vector<int>>{{1, 2}, {}})), expected);
  EXPECT_EQ(to_vectors(make_ragged("r", std::array<std::set<int>, 2>{{{2, 1}, {}}})), expected);
}

TEST(RaggedFromPairs, KeepsInputOrderWithinARow) {
  struct Case {
    int rows, count, in_last_row = 0;
  };
  const int uncached_rows = detail::host_accessible<DefaultDevice> ? 5000 : 2'000'000;
  for (const auto [rows, count, in_last_row] : {Case{1, 3000},
                                                {200, 3000},
                                                {7, 530'000},
                                                {50'000, 30'000, 500},
                                                {20'000, 90'000},
                                                {uncached_rows, 30'000, 100}}) {
    std::mt19937 random(rows);
    std::vector<int> row_of(count), values;
    Vectors<int> expected(rows);
    for (int& row : row_of) {
      row = static_cast<int>(random() % count) < in_last_row ? rows - 1
                                                             : static_cast<int>(random() % rows);
      expected[row].push_back(values.emplace_back(static_cast<int>(random())));
    }
    EXPECT_TRUE(to_vectors(make_ragged_from_pairs("r", rows, to_view(row_of), to_view(values))) ==
                expected);
  }
  const auto none = to_view(std::vector<int>());
  EXPECT_EQ(to_vector(make_ragged_from_pairs("r", 0, none, none).offsets()), Offsets{0});
  EXPECT_EQ(to_vector(make_ragged_from_pairs("r", 2, none, none).offsets()), Offsets(3, 0));
}

TEST(RaggedFromPairs, MovesLargeValues) {
  for (const auto& [rows, length] : {std::pair{3, 2}, {20'000, 2}, {20'000, 200}}) {
    std::vector<int> row_of(length + 1, 2);
    std::vector<Awkward> values;
    for (int i = 0; i <= length; ++i) values.emplace_back(i);
    row_of[1] = 0;
    const auto ragged = make_ragged_from_pairs("r", rows, row_of, values);
    values.erase(values.begin() + 1);
    EXPECT_TRUE(to_vectors(ragged)[2] == values);
  }
}

TEST(RaggedFromPairs, RefusesRowsThatDoNotExist) {
  const auto build = [](const std::vector<int>& row_of) {
    return [=] { make_ragged_from_pairs("r", 2, row_of, std::vector{5, 6}); };
  };
  EXPECT_TRUE(fails_with(build({0, 2}), {"pair 1", "row 2", "2 rows"}));
  EXPECT_TRUE(fails_with(build({-1, 0}), {"pair 0", "row -1"}));
  EXPECT_TRUE(
      fails_with([] { make_ragged_from_pairs("r", 20'000, std::vector{20'000}, std::vector{5}); },
                 {"pair 0", "row 20000"}));
  EXPECT_TRUE(fails_with(build({0}), {"1 row numbers and 2 values"}));
}

TEST(AdoptRagged, SharesTheCallersArrays) {
  const Kokkos::View<const std::size_t*> offsets = to_view(Offsets{0, 2, 2, 3});
  const auto values = to_view(std::vector{1, 2, 3});
  auto ragged = adopt_ragged("mine", offsets, values);
  EXPECT_EQ(ragged.offsets().data(), offsets.data());
  EXPECT_EQ(ragged.values().data(), values.data());
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{1, 2}, {}, {3}}));
  Kokkos::deep_copy(values, 9);
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{9, 9}, {}, {9}}));
  EXPECT_EQ(to_vectors(adopt_ragged("narrow", to_view(std::vector{0, 3}), values)),
            (Vectors<int>{{9, 9, 9}}));
}

TEST(AdoptRagged, RefusesBadOffsets) {
  const auto adopt = [](const std::vector<int>& offsets) {
    return [=] { adopt_ragged("r", to_view(offsets), to_view(std::vector{1, 2, 3})); };
  };
  EXPECT_TRUE(fails_with(adopt({0, 2, 1, 3}), {"offset 2", "is 1, below the 2"}));
  EXPECT_TRUE(fails_with(adopt({0, -1, 3}), {"offset 1", "is -1"}));
  EXPECT_TRUE(fails_with(adopt({1, 3}), {"offset 0", "must be 0"}));
  EXPECT_TRUE(fails_with(adopt({0, 4}), {"is 4", "values, 3"}));
  EXPECT_TRUE(fails_with(adopt({}), {"no offsets"}));
  EXPECT_TRUE(fails_with(adopt({0}), {"is 0", "values, 3"}));
}

TEST(AdoptRagged, ChecksEveryOffsetOfMany) {
  constexpr std::size_t rows = 40'000, quarter = std::size_t{1} << 62;
  const auto values = to_view(std::vector<char>(rows));
  Offsets offsets(rows + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  for (const std::size_t at : {2, 1024, 1025, 10'000, 20'000, 20'001, 39'999}) {
    Offsets wrong = offsets;
    wrong[at] -= 2;
    EXPECT_TRUE(fails_with([&] { adopt_ragged("r", to_view(wrong), values); }, {"below"})) << at;
  }
  const auto wrapping = to_view(Offsets{0, quarter, 2 * quarter, 3 * quarter, 0, rows});
  EXPECT_TRUE(fails_with([&] { adopt_ragged("r", wrapping, values); }, {"offset 4"}));
  for (const auto& [length, bound] : {std::pair{1U, 1U}, {4, 4}, {5, 8}, {300, 512}}) {
    std::fill_n(offsets.begin() + 30'001, length, 30'000 + length);
    const auto ragged = adopt_ragged("r", to_view(offsets), values);
    EXPECT_EQ(detail::Internals::contents(ragged).last_level().longest, bound);
  }
}

TEST(RaggedFromPairs, CopiesVectorsOnlyForAGpu) {
  const WithoutPool without_pool;
  const Activity activity;
  make_ragged_from_pairs("r", 2, std::vector{1, 0}, std::vector{5, 6});
  EXPECT_EQ(std::ranges::count(activity.allocations, "theca::input"),
            detail::host_accessible<DefaultDevice> ? 0 : 2);
}

TEST(RaggedFromPairs, TakesAVectorOfBool) {
  const auto ragged = make_ragged_from_pairs("r", 2, std::vector{true, false}, std::vector{5, 6});
  EXPECT_EQ(to_vectors(ragged), (Vectors<int>{{6}, {5}}));
}

}  // namespace theca::test::builders
