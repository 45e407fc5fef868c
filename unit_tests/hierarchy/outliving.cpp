// Mirrors and handles that outlive Kokkos::finalize exit cleanly, and say so if they are used.
#include <theca/hierarchy/device_object.hpp>
#include <theca/hierarchy/mirror.hpp>

#include <string_view>
#include <vector>

struct Model {
  std::vector<int> values{1, 2, 3};
  Kokkos::View<int*> view{"test::view", 3};
  THECA_MEMBERS(values, view);
};

theca::Mirror<Model> static_mirror;
theca::Handle<const Model> static_handle;

int main(int argc, char** argv) {
  Kokkos::initialize(argc, argv);
  static_mirror = theca::make_mirror<Model>();
  static_handle = theca::make_mirror<Model>().view_device();
  std::vector<int> values(10);
  const auto borrowed = theca::mirror(values);
  const auto built = theca::make_on_device<int>(64, 7);
  Kokkos::finalize();

  try {
    static_mirror.sync_host();
  } catch (const theca::Error& error) {
    return std::string_view(error.what()).find("Kokkos::finalize") == std::string_view::npos;
  }
  return 1;
}
