// Makes mixtures from lists on the host.

#include <theca/table/make_mixtures.hpp>

#include <algorithm>
#include <atomic>

#include "table/upload.hpp"

namespace theca::detail {

template <TableNumber T>
void write_listed_terms(Stream& stream, const std::string& label,
                        const std::vector<std::vector<Term<T>>>& lists, std::uint32_t tables,
                        const Room& to_offsets, const Room& to_terms) {
  HostImage<std::size_t> image(stream, to_offsets, lists.size() + 1);
  std::size_t* const offsets = image.data();
  std::size_t count = offsets[0] = 0;
  for (std::size_t m = 0; m < lists.size(); ++m) offsets[m + 1] = count += lists[m].size();
  require_mixture_count(label, "terms", count);
  image.upload();

  std::atomic<bool> all_valid = true;
  const auto write = [&](Interval part, std::byte* bytes) {
    auto* to = reinterpret_cast<Term<T>*>(bytes);
    const std::size_t first = part.begin / sizeof(Term<T>), end = part.end / sizeof(Term<T>);
    std::size_t m = std::upper_bound(offsets, offsets + lists.size(), first) - offsets - 1;
    bool valid = true;
    for (std::size_t i = first; i < end; ++m) {
      const Term<T>* from = lists[m].data() + (i - offsets[m]);
      for (const std::size_t stop = std::min(offsets[m + 1], end); i < stop; ++i)
        valid &= is_valid(*to++ = *from++, tables);
    }
    if (!valid) all_valid = false;
  };
  upload(stream, to_terms(count * sizeof(Term<T>)), count * sizeof(Term<T>), std::ref(write));
  for (std::size_t m = 0; !all_valid && m < lists.size(); ++m)
    for (const Term<T>& term : lists[m]) check_term(term, tables, m, {});
}

template void write_listed_terms(Stream&, const std::string&,
                                 const std::vector<std::vector<Term<float>>>&, std::uint32_t,
                                 const Room&, const Room&);
template void write_listed_terms(Stream&, const std::string&,
                                 const std::vector<std::vector<Term<double>>>&, std::uint32_t,
                                 const Room&, const Room&);

}  // namespace theca::detail
