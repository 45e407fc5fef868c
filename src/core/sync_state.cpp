#include <theca/core/error.hpp>
#include <theca/core/sync_state.hpp>

namespace theca::detail {

void fail_stale(Side side, const std::string& what) {
  fail("the ", name_of(side), " half of ", what, " is stale: it was marked on the ",
       name_of(opposite(side)), ", or a writable handle to it was used there. Call sync_",
       name_of(side), "() first.");
}

}  // namespace theca::detail
