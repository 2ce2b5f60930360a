#include "report/html/node_html.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diff/hunks.h"
#include "io/text.h"
#include "report/html/cut_rows.h"
#include "report/html/markup.h"
#include "report/html/rows.h"

namespace diffcause {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t longest_title = 1000;
constexpr std::size_t most_tags = 4;

std::string tags_html(const OutlineNode& node) {
  std::string html;
  std::size_t count = 0;
  for (const Standing wanted : {Standing::real, Standing::unproven, Standing::harmless}) {
    const std::string tone = wanted == Standing::harmless ? "" : fmt::format(" class={}", name_of(wanted));
    for (const auto& [cause, standing] : node.causes) {
      if (standing == wanted && ++count <= most_tags) html += fmt::format("<i{}>{}</i>", tone, name_of(cause));
    }
  }
  if (count > most_tags) html += fmt::format("<i>+{}</i>", count - most_tags);
  if (node.own_grade == Grade::unexamined || node.grade == Grade::unexamined)
    html += "<i class=unexamined>unexamined</i>";
  if (!html.empty()) return html;
  for (const Consequence consequence : node.consequences)
    html += fmt::format("<i class=follows>{}</i>", name_of(consequence));
  return html;
}

std::string comments_html(const Difference& node) {
  std::string html;
  for (const std::string& comment : node.comments) {
    html += std::ranges::find(node.gaps, comment, &Gap::why) == node.gaps.end() ? "<p class=comment>"
                                                                                : "<p class='comment gap'>";
    for (const std::string_view line : split(trim_end(comment), '\n')) html += html_text(line) + '\n';
    html += "</p>";
  }
  return html;
}

std::string map_html(const std::vector<bool>& map) {
  if (map.empty()) return "";
  std::string path;
  for (auto run = std::find(map.begin(), map.end(), true); run != map.end();) {
    const auto end = std::find(run, map.end(), false);
    path += fmt::format("M{} 0h{}v1H{}z", run - map.begin(), end - run, run - map.begin());
    run = std::find(end, map.end(), true);
  }
  return fmt::format(
      "<figure class=map><svg role=img aria-label='Map of changes' viewBox='0 0 {0} 1' preserveAspectRatio=none>"
      "<path d='{1}'/></svg><figcaption>From start to end, {2} of {0} equal stretches of the file changed</figcaption>"
      "</figure>",
      map.size(), path, std::count(map.begin(), map.end(), true));
}

/// Only raster formats are named, since they can hold no script.
std::string image_html(std::string_view bytes, std::string_view side) {
  constexpr auto types = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\x89PNG", "png"}, {"\xff\xd8\xff", "jpeg"}, {"GIF8", "gif"}, {"\0\0\1\0"sv, "x-icon"}});
  for (const auto& [signature, type] : types) {
    if (bytes.starts_with(signature))
      return fmt::format("<img alt='{} image' src='data:image/{};base64,{}'>", side, type, to_base64(bytes));
  }
  return "";
}

std::string images_html(const std::vector<std::string>& images) {
  if (images.size() != 2) return "";
  const std::string left = image_html(images[0], "Left");
  const std::string right = image_html(images[1], "Right");
  if (left.empty() || right.empty()) return "";
  return fmt::format(
      "<div class=images><figure><div>{0}</div><figcaption>Left</figcaption></figure>"
      "<figure><div>{1}</div><figcaption>Right</figcaption></figure>"
      "<figure><div class=blend>{0}{1}</div><figcaption>Difference: black is equal</figcaption></figure></div>",
      left, right);
}

class BodyBuilder {
 public:
  explicit BodyBuilder(std::size_t room) : room_(room) {}

  void add(std::string_view html, std::string_view what) {
    if (!append(html)) leave_out(what);
  }

  void add_rows(const DiffRows& rows, bool is_hex) {
    constexpr std::string_view end = "</table>";
    std::string start = fmt::format("<table class='diff{}'><col class=n><col><col class=n><col>", is_hex ? " hex" : "");
    std::size_t shown = 0;
    for (const DiffRow& row : rows.first) {
      if (!append(start + row_html(row, is_hex), end.size())) break;
      start.clear();
      ++shown;
    }
    if (shown > 0) body_.html += end;
    if (shown < rows.count) leave_out(fmt::format("{} of {}", rows.count - shown, count_of(rows.count, "row")));
  }

  NodeBody finish() { return std::move(body_); }

 private:
  bool append(std::string_view html, std::size_t reserve = 0) {
    const bool fits = body_.html.size() + html.size() + reserve <= room_;
    if (fits) body_.html += html;
    body_.lacked_room |= !fits;
    return fits;
  }

  void leave_out(std::string_view what) {
    body_.left_out += fmt::format("{}{}", body_.left_out.empty() ? "" : ", ", what);
  }

  std::size_t room_;
  NodeBody body_;
};

}  // namespace

std::string heading_html(const OutlineNode& node, bool open) {
  constexpr auto grades = std::to_array<std::string_view>({"real", "unexamined", "unproven", "unjudged", "noise"});
  const std::string causes = own_cause_names(node);
  std::string title = html_excerpt(node.left_title, longest_title);
  if (node.left_title != node.right_title) title += " → " + html_excerpt(node.right_title, longest_title);
  const std::string count = node.files > 1             ? count_of(node.files, "file")
                            : node.children.size() > 1 ? count_of(node.children.size(), "part")
                                                       : "";
  return fmt::format(
      "<details id={0} class='node {1}{2}'{3}{4}><summary><b>{5}</b>{6}{7}<a href=#{0} title=Link>#</a></summary>",
      node.anchor, grades.at(static_cast<std::size_t>(node.grade)),
      node.difference->role == Difference::Role::view ? "" : " file",
      causes.empty() ? "" : fmt::format(" data-causes='{}'", causes),
      std::string(node.difference->gaps.empty() ? "" : " data-gap") + (open ? " open" : ""), title,
      count.empty() ? "" : fmt::format("<small>{}</small>", count), tags_html(node));
}

NodeBody body_of(const OutlineNode& node, std::size_t most_rows, std::size_t room) {
  const Difference& difference = *node.difference;
  const std::string diff = difference.diff.rendered_by(shorten_long_lines);
  const DiffRows rows = side_by_side(diff, most_rows);
  BodyBuilder body(room);
  body.add(comments_html(difference), count_of(difference.comments.size(), "comment"));
  body.add(map_html(difference.change_map), "the map");
  body.add(images_html(difference.images), "2 images");
  if (rows.count > rows.first.size())
    body.add(cut_changes_html(node.highlights, diff, rows.first.size()), "the list of changes");
  body.add_rows(rows, difference.rows != Difference::Rows::lines);
  return body.finish();
}

}  // namespace diffcause
