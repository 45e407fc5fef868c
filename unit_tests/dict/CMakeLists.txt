theca_add_unit_test(dict concurrent.cpp dict.cpp keys.cpp map.cpp member.cpp)
theca_add_refusal_test(unhashable_key refused.cpp "specialize theca::KeyTraits")
