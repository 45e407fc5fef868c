// Mistakes that show only at run time.
#include "hierarchy/models.hpp"

namespace theca::test::errors {

template <class T>
testing::AssertionResult refused(T& host, std::initializer_list<std::string_view> phrases) {
  const WithoutPool without_pool;
  const auto before = live_bytes("theca::mirror");
  auto result = fails_with([&] { const auto mirror = theca::mirror(host); }, phrases);
  if (result && live_bytes("theca::mirror") != before) return testing::AssertionFailure() << "leak";
  return result;
}

TEST(Errors, ANullPointerWithALength) {
  std::vector<std::vector<Raw>> host(2, std::vector<Raw>(3));
  host[1][2].size = 10;
  EXPECT_TRUE(refused(host, {"Raw::values is null, but its length is 10", "set size to 0",
                             "vector<vector<Raw>>[1][2].values"}));
}

struct Long {
  std::size_t size;
  double* values;
  THECA_MEMBERS(size, theca::array(values, size));
};

TEST(Errors, NegativeAndOverflowingLengths) {
  double value = 0;
  Raw negative{-3, &value};
  EXPECT_TRUE(refused(negative, {"Raw::values has the negative length -3"}));
  Long wrapped{std::size_t{1} << 61, &value};
  EXPECT_TRUE(refused(wrapped, {"Long::values", "overflows"}));
}

struct Small {
  std::vector<int> values;
  int tail = 0;
  THECA_MEMBERS(values, tail);
};
struct ForgetsAPointer : Small {
  double first = 0;
  double* forgotten = nullptr;
  THECA_MEMBERS(theca::base<Small>(this), first);
};
struct Twice {
  int a = 0, b = 0;
  THECA_MEMBERS(a, a);
};
struct WithStatic {
  static inline int counter = 0;
  int own = 0;
  THECA_MEMBERS(counter);
};

struct alignas(64) ForgetsInItsPadding : Small {
  double first = 0, forgotten = 0;
  THECA_MEMBERS(theca::base<Small>(this), first);
};
struct ListsAnExpression {
  double* values = nullptr;
  THECA_MEMBERS(theca::array(values + 0, 0));
};

struct CursorOnDevice {
  int *first = nullptr, *last = nullptr;
  THECA_MEMBERS(theca::on_device(first), theca::cursor(last, first));
};

TEST(Errors, ListsThatTheCompilerCannotCheck) {
  CursorOnDevice cursor;
  EXPECT_TRUE(refused(cursor, {"CursorOnDevice::last", "no mirrored array"}));
  ForgetsInItsPadding aligned;
  EXPECT_TRUE(refused(aligned, {"ForgetsInItsPadding leaves 8"}));
  ListsAnExpression expression;
  EXPECT_TRUE(refused(expression, {"values + 0", "Name the member itself"}));
  ForgetsAPointer derived;
  EXPECT_TRUE(refused(derived, {"ForgetsAPointer leaves 8", "List every data member"}));
  Twice twice;
  EXPECT_TRUE(refused(twice, {"Twice::a is listed twice"}));
  WithStatic with_static;
  EXPECT_TRUE(refused(with_static, {"WithStatic::counter", "leave static members out"}));
}

struct Peer {
  const Raw* peer;
  THECA_MEMBERS(theca::link(peer));
};

TEST(Errors, ALinkOutOfTheMirror) {
  const auto outside = std::make_unique<Raw>();
  Peer host{outside.get()};
  EXPECT_TRUE(refused(host, {"Peer::peer", "not in the mirror"}));
}

struct Punned {
  std::vector<Raw> objects;
  Raw as_numbers;
  THECA_MEMBERS(objects, as_numbers);
};

TEST(Errors, MembersThatDisagreeOnWhatIsAtAnAddress) {
  Punned host{std::vector<Raw>(2), {}};
  host.as_numbers = {2, reinterpret_cast<double*>(host.objects.data())};
  EXPECT_TRUE(refused(host, {"Raw::values", "overlaps", "Punned::objects"}));
}

TEST(Errors, EmptyMirrorsAndNullPointers) {
  Mirror<Pair> empty;
  EXPECT_FALSE(empty);
  EXPECT_TRUE(fails_with([&] { empty.view_device(); }, {"this Mirror is empty"}));
  std::shared_ptr<Pair> null;
  EXPECT_TRUE(refused(null, {"null pointer"}));
}

TEST(Errors, FollowingAHandleOnTheHost) {
  const auto mirror = make_mirror<Pair>();
  const auto device = mirror.view_device();
  EXPECT_TRUE(fails_with([&] { return device->scalar; }, {"followed on the host"}));
  EXPECT_TRUE(fails_with([] { return Handle<Pair>()->scalar; }, {"this handle is empty"}));
}

}  // namespace theca::test::errors
