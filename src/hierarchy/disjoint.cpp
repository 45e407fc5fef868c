#include <theca/core/error.hpp>
#include <theca/hierarchy/disjoint.hpp>

namespace theca::detail {

void require_disjoint(const std::string& label, std::initializer_list<Footprint> arrays) {
  for (const Footprint* a = arrays.begin(); a != arrays.end(); ++a) {
    if (a->has_gaps)
      fail("array ", a - arrays.begin() + 1, " of \"", label, "\" is a View with gaps between its ",
           "elements, which a pointer would not skip. Pass the View that it is a part of.");
    for (const Footprint* b = a + 1; b != arrays.end(); ++b) {
      const std::uintptr_t begin = std::max(a->begin, b->begin), end = std::min(a->end, b->end);
      if (begin < end && (a->written || b->written))
        fail("arrays ", a - arrays.begin() + 1, " and ", b - arrays.begin() + 1, " of \"", label,
             "\" overlap by ", end - begin, " bytes. Pass each array once, make both const, or ",
             "use Kokkos::parallel_for.");
    }
  }
}

}  // namespace theca::detail
