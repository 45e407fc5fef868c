#include <theca/dict/concurrent_map.hpp>
#include <theca/dict/make_map.hpp>

#include <cmath>
#include <cstring>
#include <limits>

#include "dict/support.hpp"

namespace theca::test::keyed {

enum class Colour : std::int16_t { red = -3, blue = 7 };
struct Plain {
  int x;
};
static_assert(Key<bool> && Key<Colour> && Key<Kokkos::pair<int, float>> && Key<__int128_t> &&
              Key<Kokkos::Array<double, 3>>);
static_assert(!Key<Plain> && !Key<int*> && !Key<std::string>);

template <class K>
void check_round_trip(K key) {
  for (const U64 seed : {U64{0}, ~U64{0}, detail::seed_for(7)})
    EXPECT_TRUE(detail::decode<K>(detail::encode(key, seed), seed) == key);
}

template <class... K>
void check_extremes() {
  (check_round_trip(std::numeric_limits<K>::lowest()), ...);
  (check_round_trip(std::numeric_limits<K>::max()), ...);
  (check_round_trip(K{1}), ...);
}

TEST(Key, NumbersOfEveryWidthComeBackFromTheirCodes) {
  check_extremes<bool, signed char, unsigned char, short, int, U32, long long, U64, float,
                 double>();
  check_round_trip(Colour::red);
  check_round_trip(std::numeric_limits<double>::denorm_min());
  check_round_trip(-std::numeric_limits<float>::infinity());
}

TEST(Key, HashesFollowEqualityAndOrder) {
  using Pair = Kokkos::pair<int, double>;
  using Point = Kokkos::Array<double, 2>;
  EXPECT_EQ(hash_of(Pair(1, 0.0)), hash_of(Pair(1, -0.0)));
  EXPECT_TRUE(detail::same_key(Pair(1, NAN), Pair(1, -NAN)));
  EXPECT_FALSE(detail::same_key(Point{1, 2}, Point{1, 3}));
  EXPECT_NE(hash_of(Point{1, 2}), hash_of(Point{2, 1}));
  EXPECT_NE(hash_of(__int128_t{1} << 64), hash_of(__int128_t{1}));
}

TEST(Key, BothZerosAreOneKeyAndSoAreAllNaNs) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> keys{-0.0F, 0.0F, infinity, -infinity, 1e-45F};
  for (U32 i = 1; i <= 1'000'000; ++i)
    keys.push_back(detail::bit_cast<float>(0x7f800000U + i + (i << 31)));
  const auto map = make_map("counts", keys, std::vector<U32>(keys.size(), 1), combine(Plus()));
  const auto view = map.view_device();
  EXPECT_EQ(view.size(), 5U);
  EXPECT_EQ(lookup(view, NAN), 1e6);
  EXPECT_EQ(lookup(view, -0.0F), 2);
  EXPECT_EQ(lookup(view, infinity) + lookup(view, -infinity) + lookup(view, 1e-45F), 3);
}

TEST(Key, EveryByteIsAKey) {
  using Byte = signed char;
  const auto entries = to_std(make_map("bytes", counting<Byte>(256), counting<Byte>(256)));
  EXPECT_EQ(entries.size(), 256U);
  for (const auto& [key, value] : entries) EXPECT_EQ(key, value);
}

TEST(Key, PaddingNeverDecidesEquality) {
  std::vector<Padded> keys(3);
  for (int i = 0; i < 3; ++i) {
    std::memset(static_cast<void*>(&keys[i]), 17 * i, sizeof(Padded));
    keys[i].tag = 'a';
    keys[i].id = 5;
  }
  const auto entries = to_std(make_map("map", keys, counting<Wide>(3), combine(Plus())));
  EXPECT_TRUE(entries == (std::map<Padded, Wide>{{{'a', 5}, Wide(3)}}));

  ConcurrentMap<Padded, Wide> map("map", 3);
  map.sync_host();
  const auto view = map.modify_host();
  for (int i = 0; i < 3; ++i) EXPECT_EQ(view.insert(keys[i], Wide(i)).first, i == 0);
}

TEST(Key, AWeakHashWorksUpToItsLimit) {
  std::vector<Padded> keys(256);
  for (int tag = 0; tag < 256; ++tag) keys[tag] = {static_cast<char>(tag), 1};
  EXPECT_EQ(to_std(make_map("map", keys, counting<Wide>(256))).at({'d', 1}), Wide('d'));
}

struct Careless {
  int x;
};

}  // namespace theca::test::keyed

template <>
struct theca::KeyTraits<theca::test::keyed::Careless> {
  using Careless = test::keyed::Careless;
  KOKKOS_FUNCTION static int hash(const Careless&) { return 0; }
  KOKKOS_FUNCTION static bool equal(const Careless& a, const Careless& b) { return a.x == b.x; }
};

namespace theca::test::keyed {

TEST(Key, AConstantHashIsRefused) {
  std::vector<Careless> keys(257);
  for (int x = 0; x < 257; ++x) keys[x].x = x;
  EXPECT_TRUE(fails_with([&] { make_map("careless", keys, counting<U64>(257)); },
                         {"more than 256", "\"careless\"", "hash_of"}));
}

}  // namespace theca::test::keyed
