// Misuse that must not compile.
#include <theca/ragged/reduce.hpp>

#include <string>

#ifdef REFUSE_RAGGED_STRINGS
theca::Ragged<std::string> names;
#endif

#ifdef REFUSE_NARROW_SUM
void sum(const theca::Ragged<double>& rows) { theca::reduce_rows(rows, 0); }
#endif
