#include <theca/core/finalize.hpp>
#include <theca/core/mailbox.hpp>

#include <algorithm>
#include <mutex>
#include <vector>

namespace theca::detail {
namespace {

/// Pinning memory takes about a millisecond, so mailboxes are cut from pages kept until finalize.
class MailboxPool {
 public:
  std::uint64_t* take() {
    require_kokkos();
    const std::scoped_lock lock(mutex_);
    if (free_.empty()) add_page();
    std::uint64_t* const box = free_.back();
    free_.pop_back();
    return box;
  }

  void give_back(std::uint64_t* box) {
    const std::scoped_lock lock(mutex_);
    free_.push_back(box);
  }

 private:
  static constexpr std::size_t boxes_per_page = 64;
  using Page = Kokkos::View<std::uint64_t*, PinnedSpace>;

  void add_page() {
    free_.reserve((pages_.size() + 1) * boxes_per_page);
    pages_.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "theca::pool::mailboxes"),
                        boxes_per_page * Mailbox::words);
    for (std::size_t box = 0; box < boxes_per_page; ++box)
      free_.push_back(pages_.back().data() + box * Mailbox::words);
  }

  std::mutex mutex_;
  std::vector<Page> pages_;
  std::vector<std::uint64_t*> free_;
  AtFinalize release_{[this] { pages_.clear(); }};
};

// Never destroyed: Kokkos may be finalized after the static objects have gone.
MailboxPool& mailbox_pool() {
  static auto* const pool = new MailboxPool;
  return *pool;
}

}  // namespace

Mailbox::Mailbox() : words_(mailbox_pool().take()) { std::fill_n(words_, words, 0); }

Mailbox::~Mailbox() {
  if (!Kokkos::is_initialized()) return;
  if (in_flight_) fence_all("theca::release_mailbox");
  mailbox_pool().give_back(words_);
}

}  // namespace theca::detail
