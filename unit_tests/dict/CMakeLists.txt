theca_add_unit_test(dict concurrent.cpp dict.cpp kernels.cpp keys.cpp manual.cpp map.cpp
  member.cpp out_of_memory.cpp properties.cpp)
theca_add_refusal_test(unhashable_key refused.cpp "specialize theca::KeyTraits")
theca_add_refusal_test(const_member refused.cpp "must be assignable")
