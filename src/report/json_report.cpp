#include "report/json_report.h"

#include "report/json_list.h"

namespace diffcause {
namespace {

void write_keys(const Difference& node, Output& out) {
  out << R"("source1": )" << json_string(node.left_title) << R"(, "source2": )" << json_string(node.right_title);
  if (!node.comments.empty()) write_json_strings(node.comments, out << R"(, "comments": )");
  if (node.rows == Difference::Rows::xxd) out << R"(, "has_internal_linenos": true)";
  out << R"(, "unified_diff": )" << (node.diff.empty() ? "null" : node.diff.rendered_by(json_string));
  if (node.children.empty()) return;
  write_json_list(node.children, out << R"(, "details": )", [&out](const Difference& child) {
    write_keys(child, out << "{");
    out << "}";
  });
}

}  // namespace

void write_json_report(const Difference& root, Output& out) {
  write_keys(root, out << R"({"diffoscope-json-version": 1, )");
  out << "}\n";
}

}  // namespace diffcause
