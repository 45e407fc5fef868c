// Misuse that must not compile.
#include <theca/ragged/build/by_emitter.hpp>
#include <theca/ragged/reduce.hpp>

#include <string>

#ifdef REFUSE_RAGGED_STRINGS
theca::Ragged<std::string> names;
#endif

#ifdef REFUSE_NARROW_SUM
void sum(const theca::Ragged<double>& rows) { theca::reduce_rows(rows, 0); }
#endif

#ifdef REFUSE_EMITTER_BY_VALUE
struct EmitOne {
  void operator()(std::size_t, theca::Emitter<int> emit) const { emit(1); }
};
auto rows = theca::make_ragged<int>("rows", 3, EmitOne());
#endif

#ifdef REFUSE_RAGGED_WITHOUT_TYPE
struct EmitOne {
  void operator()(std::size_t, theca::Emitter<int>& emit) const { emit(1); }
};
auto rows = theca::make_ragged("rows", 3, EmitOne());
#endif
