// A class with private pointers, constructed in a kernel and filled by many threads.
#include <theca/theca.hpp>

class Divisors {
 public:
  KOKKOS_FUNCTION void find(const theca::Arena& arena, int number) {
    int count = 0;
    for (int d = 1; d <= number; ++d) count += number % d == 0;
    const theca::Span<int> room = arena.allocate<int>(count);
    if (room.empty()) return;  // the host will say how much was needed
    values_ = room.data();
    for (int d = 1; d <= number; ++d)
      if (number % d == 0) values_[size_++] = d;
  }
  KOKKOS_FUNCTION int operator[](int i) const { return values_[i]; }

 private:
  int size_ = 0;
  int* values_ = nullptr;
  THECA_MEMBERS(size_, theca::array(values_, size_));
};

class Sieve {
 public:
  KOKKOS_FUNCTION Sieve(const theca::Arena& arena, int size)
      : size_(size), numbers_(arena.allocate<Divisors>(size).data()) {}
  KOKKOS_FUNCTION Divisors& of(int number) const { return numbers_[number]; }

 private:
  int size_;
  Divisors* numbers_;
  THECA_MEMBERS(size_, theca::array(numbers_, size_));
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  auto built = theca::make_on_device<Sieve>(1 << 20, 1000);
  const auto sieve = built.modify_device();
  const theca::Arena arena = built.arena();
  Kokkos::parallel_for(
      "divisors", 1000, KOKKOS_LAMBDA(int i) { sieve->of(i).find(arena, i); });

  built.sync_host();
  return built.view_host()->of(91)[2] == 13 ? 0 : 1;
}
