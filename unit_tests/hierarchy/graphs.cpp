// Shared objects, cycles and pointers into arrays keep their shape.
#include "hierarchy/models.hpp"

namespace theca::test::graphs {

struct Sharers {
  std::vector<std::shared_ptr<Pair>> left, right;
  THECA_MEMBERS(left, right);
};

KERNEL_TEST(Graphs, ASharedObjectIsStoredOnceAndReachedByAnyHolder) {
  const auto shared = std::make_shared<Pair>(Pair{std::vector<int>(10'000), {}, 0});
  Sharers host{std::vector(5000, shared), {shared}};
  auto mirror = theca::mirror(host);
  EXPECT_LT(mirror.device_bytes(), 200'000U);
  {
    const auto device = mirror.modify_device(host.right);
    EXPECT_TRUE(fails_with([&] { mirror.modify_host(host.left); }, {"device has changes"}));
    run_kernel(KOKKOS_LAMBDA {
      for (auto& pointer : span(device->left)) ++span(get(pointer)->a)[0];
    });
  }
  mirror.sync_host();
  EXPECT_EQ(shared->a[0], 5000);

  host.left.clear();
  shared->scalar = 1;
  mirror.modify_host(host.left);
  mirror.sync_device();
  const auto device = mirror.view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return sum_of(*get(span(device->right)[0])); }), 5001);
}

struct Node {
  int value = 1;
  Node* next = nullptr;
  Node* previous = nullptr;
  THECA_MEMBERS(value, theca::object(next), theca::link(previous));
};

KERNEL_TEST(Graphs, ARingOfAMillionNodes) {
  constexpr int count = 1'000'000;
  std::vector<Node> nodes(count);
  for (int i = 0; i < count; ++i) {
    nodes[i].next = &nodes[(i + 1) % count];
    nodes[i].next->previous = &nodes[i];
  }
  auto mirror = theca::mirror(nodes[0]);
  const auto first = mirror.modify_device();
  const auto length = KOKKOS_LAMBDA {
    int steps = 1;
    Node* node = first->previous;
    for (; node != &*first && node->previous->next == node; node = node->previous) ++steps;
    first->previous->value = 7;
    return steps;
  };
  EXPECT_EQ(kernel_value(length), count);
  mirror.sync_host();
  EXPECT_EQ(nodes.back().value, 7);
  EXPECT_LT(mirror.report().size(), 1000U);
}

struct Branch {
  int value = 0;
  Branch* parent = nullptr;
  std::vector<Branch> children;
  THECA_MEMBERS(value, theca::link(parent), children);
};

KERNEL_TEST(Graphs, AMarkDoesNotFollowLinksAndLinksFollowGrowth) {
  Branch host;
  host.children.resize(1, {0, &host, {}});
  auto mirror = theca::mirror(host);
  const auto device = mirror.modify_device(host.value);
  for (const int count : {2, 3, 5000}) {
    host.children.resize(count, {0, &host, {}});
    for (Branch& child : host.children) child.children.assign(1, {0, &child, {}});
    mirror.modify_host(host.children);
    mirror.sync_device();
    run_kernel(KOKKOS_LAMBDA {
      for (Branch& child : span(device->children)) ++span(child.children)[0].parent->parent->value;
    });
  }
  mirror.sync_host();
  EXPECT_EQ(host.value, 5005);
}

struct Windows {
  Raw early;
  std::vector<double> pool;
  double inline_values[2] = {};
  Raw into_self, first, second;
  const double* end = nullptr;
  THECA_MEMBERS(early, pool, inline_values, into_self, first, second, theca::cursor(end, pool));
};

KERNEL_TEST(Graphs, PointersIntoArraysKeepTheirPlaces) {
  std::vector<double> unowned(6);
  Windows host;
  host.pool.resize(8);
  host.early = {2, &host.pool[3]};
  host.into_self = {1, &host.inline_values[1]};
  host.first = {4, &unowned[0]};
  host.second = {4, &unowned[2]};
  host.end = host.pool.data() + 8;
  auto mirror = theca::mirror(host);
  const auto w = mirror.modify_device(host.second);
  const auto in_place = KOKKOS_LAMBDA {
    w->second.values[0] = 5;
    return w->early.values == &span(w->pool)[3] && w->into_self.values == &w->inline_values[1] &&
           w->second.values == w->first.values + 2 && w->end == span(w->pool).end();
  };
  EXPECT_EQ(kernel_value(in_place), 1);
  mirror.modify_host(unowned[1] = 3);
  EXPECT_TRUE(fails_with([&] { mirror.modify_host(host.first); }, {"device has changes"}));
  mirror.sync_host();
  EXPECT_EQ(sum_of(unowned), 8);
}

struct Member {
  std::vector<int> values;
  Member* all = nullptr;
  THECA_MEMBERS(values, theca::array(all, all ? 3 : 0));
};
struct Entrance {
  Member* member;
  THECA_MEMBERS(theca::object(member));
};

KERNEL_TEST(Graphs, AnArrayMayBeReachedOnlyFromInsideItself) {
  std::vector<Member> members{{{1}}, {{2}}, {{4}}};
  members[1].all = members.data();
  Entrance host{&members[1]};
  const auto device = theca::mirror(host).view_device();
  const auto sum = KOKKOS_LAMBDA {
    const Member* all = device->member->all;
    return all + 1 == device->member ? sum_of(all[0].values) + sum_of(all[2].values) : -1;
  };
  EXPECT_EQ(kernel_value(sum), 5);
  EXPECT_TRUE(fails_with([&] { static_cast<void>(theca::mirror(members[1])); },
                         {"is part of Member::all", "Mirror the object that holds both"}));
}

struct Range {
  double *begin, *end, *next_begin;
  THECA_MEMBERS(theca::array(begin, end - begin), theca::cursor(end, begin),
                theca::link(next_begin));
};

KERNEL_TEST(Graphs, CursorsAndLinksStayWithTheirArraysWhereTwoAdjoin) {
  constexpr int size = 65;
  std::vector<double> pool(3 * size);
  std::iota(pool.begin(), pool.end(), 0);
  double* const at[] = {&pool[0], &pool[size], &pool[2 * size]};
  std::vector<Range> host{{at[1], at[2], at[1]}, {at[0], at[1], at[1]}, {at[1], at[1], at[0]}};
  auto mirror = theca::mirror(host);
  const auto device = mirror.view_device();
  const auto lengths = KOKKOS_LAMBDA {
    double sum = 0;
    for (const Range& range : span(*device)) sum += range.end - range.begin + *range.next_begin;
    return sum;
  };
  EXPECT_EQ(kernel_value(lengths), 4 * size);
  mirror.modify_host(host[2] = {at[2], at[2] + size, at[2]});
  mirror.sync_device();
  EXPECT_EQ(kernel_value(lengths), 7 * size);
  mirror.modify_host(host[2].next_begin = at[2] + size);
  EXPECT_TRUE(fails_with([&] { mirror.sync_device(); }, {"Range::next_begin", "theca::cursor"}));
}

struct Cursors {
  std::vector<int> values, none;
  std::vector<const int*> row_starts;
  const int *in_none, *top;
  int stack[2];
  THECA_MEMBERS(values, none, theca::cursor(row_starts, values), theca::cursor(in_none, none),
                theca::cursor(top, stack), stack);
};

KERNEL_TEST(Graphs, CursorsInEachKindOfArray) {
  Cursors host{{1, 2, 3}, {1}, {}, nullptr, nullptr, {}};
  host.none.clear();
  host.row_starts = {host.values.data(), host.values.data() + 3};
  host.in_none = host.none.data();
  host.top = host.stack + 2;
  auto mirror = theca::mirror(host);
  const auto c = mirror.view_device();
  const auto in_place = KOKKOS_LAMBDA {
    return span(c->row_starts).front() == span(c->values).begin() &&
           span(c->row_starts).back() == span(c->values).end() &&
           c->in_none == span(c->none).end() && c->top == c->stack + 2;
  };
  EXPECT_EQ(kernel_value(in_place), 1);
  host.row_starts.push_back(host.row_starts.back());
  mirror.modify_host(host.row_starts);
  mirror.sync_device();
  mirror.modify_device();
  mirror.sync_host();
  EXPECT_EQ(kernel_value(in_place), 1);
}

KERNEL_TEST(Graphs, AnEmptyWindowKeepsItsPlace) {
  Windows host;
  host.pool.resize(8);
  host.early = {0, &host.pool[3]};
  auto mirror = theca::mirror(host);
  const auto w = mirror.view_device();
  const auto place = KOKKOS_LAMBDA { return w->early.values - span(w->pool).data(); };
  EXPECT_EQ(kernel_value(place), 3);
  mirror.modify_host(host.early.values = &host.pool[5]);
  mirror.sync_device();
  mirror.modify_device();
  mirror.sync_host();
  EXPECT_EQ(kernel_value(place), 5);
}

TEST(Graphs, WindowsIntoShortArraysTakeNoRoom) {
  std::vector<Windows> host(3000);
  for (Windows& some : host) {
    some.pool.resize(4);
    some.early = {2, &some.pool[1]};
  }
  EXPECT_LT(theca::mirror(host).device_bytes(), host.size() * (sizeof(Windows) + 64));
}

struct Queue {
  Raw raw;
  std::vector<double> values;
  double *raw_head, *head;
  THECA_MEMBERS(raw, values, theca::cursor(raw_head, raw.values), theca::cursor(head, values));
};

KERNEL_TEST(Graphs, CursorsFollowArraysThatFillAndEmptyInPlace) {
  double raw[2] = {3};
  Queue host{{0, raw}, {4}, raw, nullptr};
  host.head = host.values.data();
  host.values.clear();
  setenv("THECA_CHECK", "1", 1);
  auto mirror = theca::mirror(host);
  unsetenv("THECA_CHECK");
  const auto q = mirror.view_device();
  const auto heads = KOKKOS_LAMBDA {
    if (q->raw_head != q->raw.values || q->head != span(q->values).data()) return -1.0;
    return q->raw.size == 0 ? 0 : *q->raw_head + *q->head;
  };
  for (const int size : {1, 0, 1}) {
    mirror.modify_host(host.raw.size = size);
    host.values.resize(size, 4);
    mirror.modify_host(host.values);
    mirror.sync_device();
    EXPECT_EQ(kernel_value(heads), 7 * size);
  }
}

struct alignas(32) Padded {
  double x = 0;
  THECA_MEMBERS(x);
};
struct Padding {
  Padded all[100];
  Padded* chosen = all + 50;
  THECA_MEMBERS(all, theca::object(chosen));
};

KERNEL_TEST(Graphs, APointerIntoALongArrayInPlace) {
  const auto device = make_mirror<Padding>().view_device();
  EXPECT_EQ(kernel_value(KOKKOS_LAMBDA { return device->chosen - device->all; }), 50);
}

}  // namespace theca::test::graphs
