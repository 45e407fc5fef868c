target_sources(theca PRIVATE
  faults.cpp
  index_builder.cpp
  listed_terms.cpp
  point_checks.cpp
  set_layout.cpp
  stored_points.cpp
  union_grids.cpp
  upload.cpp
)
