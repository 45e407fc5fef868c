#include "table/problem.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace theca::perf::tables {
namespace curves {

Curve synthetic(Grids grids, std::size_t points, std::mt19937_64& random) {
  const auto unit = [&] { return draw(random()); };
  Curve curve;
  curve.x.reserve(points);
  curve.y.reserve(points);
  if (grids == Grids::uniform) {
    // Exponential gaps give the points of sorted uniform draws, with no sort.
    double sum = 0;
    while (curve.x.size() < points) curve.x.push_back(sum -= std::log(1 - unit()));
    sum -= std::log(1 - unit());
    for (double& x : curve.x) x /= sum;
  } else {
    while (curve.x.size() * 10 < points * 3) curve.x.push_back(std::pow(10, 12 * unit() - 5));
    while (curve.x.size() < points) {
      const double centre = std::pow(10, 4 * unit()), width = std::pow(10, 2 * unit() - 5);
      for (int i = 0; i < 100 && curve.x.size() < points; ++i)
        curve.x.push_back(centre * (1 + width * std::tan(3 * unit() - 1.5)));
    }
    std::sort(curve.x.begin(), curve.x.end());
  }
  while (curve.y.size() < points) curve.y.push_back(unit());
  return curve;
}

}  // namespace curves

bool add_for(Grids grids, const std::string& name, const Benchmark& run) {
  const std::string labels[] = {"uniform", "clustered", "real"};
  return add("table/" + labels[static_cast<int>(grids)] + "/" + name, [=](Comparison& comparison) {
    if (grids == Grids::real && option("grids").empty())
      comparison.skip("needs --grids=<folder>");
    else
      run(comparison, grids);
  });
}

std::vector<Curve> make_curves(Grids grids, std::size_t count, std::size_t points) {
  std::mt19937_64 random(count);
  std::vector<Curve> made;
  if (grids != Grids::real) {
    while (made.size() < count) made.push_back(curves::synthetic(grids, points, random));
    return made;
  }
  const std::vector<Curve> files = read_curves(option("grids"));
  while (made.size() < count) {
    Curve& curve = made.emplace_back(files[made.size() % files.size()]);
    const double factor = std::exp2(2 * draw(random()) - 1);
    for (double& x : curve.x) x *= factor;
  }
  return made;
}

}  // namespace theca::perf::tables
