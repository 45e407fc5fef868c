// Misuse that must not compile.
#include <theca/ragged/reduce.hpp>

#include <string>

#ifdef REFUSE_RAGGED_MISUSE
theca::Ragged<std::string> names;
void sum(const theca::Ragged<double>& rows) { theca::reduce_rows(rows, 0); }
#endif
