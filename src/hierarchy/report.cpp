#include "hierarchy/report.hpp"

#include <iomanip>
#include <map>
#include <sstream>
#include <vector>

namespace theca::detail {
namespace {

/// All the arrays that one member path leads to.
struct Line {
  std::string label;
  std::size_t parent = 0;
  const Slot* slot = nullptr;
  std::vector<std::size_t> children = {};
  std::size_t arrays = 0, elements = 0, bytes = 0, shared = 0, on_host = 0, on_device = 0;
};

/// ".rows[3].cells" gives "rows[].cells".
std::string label_of(const Slot& slot) {
  std::string label;
  for (const char c : slot.path)
    if (label.empty() ? c != '.' : label.back() != '[' || c == ']') label += c;
  return label.empty() ? "[]" : label;
}

class Tree {
 public:
  Tree(const Layout& layout, const Marks& marks) : lines_{{layout.root_name()}} {
    std::vector<Index> line_of(layout.blocks.size());
    layout.for_each_piece({0, layout.end}, [&](const Piece& piece) {
      Line& line = lines_[line_of[piece.block]];
      ++line.arrays;
      line.elements += layout.count_of(layout.blocks[piece.block]);
      line.bytes += piece.bytes.size();
      line.on_host += marks.reached(Side::host).intersects(piece.offsets());
      line.on_device += marks.reached(Side::device).intersects(piece.offsets());
      piece.for_each_site([&](const Site& site) {
        const auto child = static_cast<Index>(line_for(line_of[piece.block], *site.slot));
        const Block& edge = layout.blocks[site.edge];
        const bool adopts = layout.adopts(site.edge);
        line_of[adopts ? edge.other : site.edge] = child;
        lines_[child].shared += edge.leads_into_other() && !adopts;
      });
    });
  }

  void print(std::ostream& out, std::size_t index = 0, int depth = 0) const {
    const Line& line = lines_[index];
    out << std::setw(10) << line.arrays << std::setw(13) << line.elements << std::setw(14)
        << line.bytes << "  " << std::string(2 * depth, ' ') << line.label;
    if (line.shared != 0) out << "  (" << line.shared << " more by reference)";
    if (line.on_host != 0) out << "  [" << line.on_host << " modified on the host]";
    if (line.on_device != 0) out << "  [" << line.on_device << " modified on the device]";
    out << '\n';
    for (const std::size_t child : line.children) print(out, child, depth + 1);
  }

 private:
  std::size_t line_for(std::size_t parent, const Slot& slot) {
    const auto [known, is_new] = known_.try_emplace({parent, &slot});
    if (is_new) known->second = find_or_add(parent, slot);
    return known->second;
  }

  /// A type that leads back to itself gets one line for all depths.
  std::size_t find_or_add(std::size_t parent, const Slot& slot) {
    const std::string label = label_of(slot);
    const auto is_same = [&](std::size_t line) {
      return lines_[line].label == label && lines_[line].slot->description == slot.description &&
             lines_[line].slot->name == slot.name;
    };
    for (std::size_t above = parent; above != 0; above = lines_[above].parent)
      for (const std::size_t line : lines_[lines_[above].parent].children)
        if (is_same(line)) return line;
    for (const std::size_t line : lines_[parent].children)
      if (is_same(line)) return line;
    lines_.push_back({label, parent, &slot});
    lines_[parent].children.push_back(lines_.size() - 1);
    return lines_.size() - 1;
  }

  std::vector<Line> lines_;
  std::map<std::pair<std::size_t, const Slot*>, std::size_t> known_;
};

}  // namespace

std::string make_report(const Layout& layout, const Marks& marks, Offset device_bytes) {
  std::ostringstream out;
  out << "    arrays     elements         bytes  member\n";
  Tree(layout, marks).print(out);
  out << layout.end - layout.dead_bytes << " of " << device_bytes << " device bytes are in use\n";
  return out.str();
}

}  // namespace theca::detail
