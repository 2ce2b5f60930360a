// LLVM's demanglers set no limit on their output, and each reference to an earlier part of a name can double it:
// 300 bytes can stand for gigabytes. So the length is bounded first.

#include "formats/code/demangle.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <cmath>
#include <memory_resource>
#include <unordered_map>

#include "io/digest.h"
#include "io/text.h"

namespace diffcause {
namespace {

namespace itanium = llvm::itanium_demangle;

/// The demanglers recurse.
constexpr std::size_t longest_symbol = 1024;
constexpr double longest_name = 1 << 16;

/// Serves LLVM's parser as its allocator, and so learns what each node is made of.
class Measurer {
 public:
  template <typename Node, typename... Parts>
  Node* makeNode(Parts&&... parts) {
    constexpr double punctuation = 8;
    double length = (punctuation + ... + length_of(parts));
    if constexpr (std::is_same_v<Node, itanium::ParameterPack>)
      longest_pack_ = std::max(longest_pack_, parts.size()...);
    if constexpr (std::is_same_v<Node, itanium::ForwardTemplateReference>) ++forward_references_;
    // These print what they hold once for each item of a pack.
    if constexpr (std::is_same_v<Node, itanium::ParameterPackExpansion> || std::is_same_v<Node, itanium::FoldExpr> ||
                  std::is_same_v<Node, itanium::SizeofParamPackExpr>) {
      length *= static_cast<double>(longest_pack_);
    }
    Node* node = new (memory_.allocate(sizeof(Node))) Node(std::forward<Parts>(parts)...);
    lengths_.emplace(node, length);
    return node;
  }

  void* allocateNodeArray(std::size_t count) { return memory_.allocate(count * sizeof(void*)); }

  /// A forward reference is resolved only later, and may stand for anything else in the name.
  [[nodiscard]] double bound(const itanium::Node* root) const {
    return std::pow(length_of(root), 1 + forward_references_);
  }

 private:
  template <typename Part>
  [[nodiscard]] double length_of(const Part& part) const {
    double length = 0;
    if constexpr (std::is_convertible_v<Part, const itanium::Node*>) {
      if (part != nullptr) length = lengths_.at(part);
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      for (const itanium::Node* item : part) length += length_of(item);
    } else if constexpr (std::is_same_v<Part, std::string_view>) {
      length = static_cast<double>(part.size());
    }
    return length;
  }

  std::pmr::monotonic_buffer_resource memory_;
  std::unordered_map<const itanium::Node*, double> lengths_;
  std::size_t longest_pack_ = 1;
  int forward_references_ = 0;
};

bool is_modest_itanium(std::string_view symbol) {
  itanium::ManglingParser<Measurer> parser(symbol.begin(), symbol.end());
  const itanium::Node* root = parser.parse();
  return root != nullptr && parser.ASTAllocator.bound(root) <= longest_name;
}

/// The other two parsers cannot be watched, so every possible reference is taken to double the name. That is far
/// from the truth, hence the leeway.
bool is_modest(std::string_view symbol, std::ptrdiff_t references) {
  return std::ldexp(static_cast<double>(symbol.size()), static_cast<int>(references)) <= 16 * longest_name;
}

bool is_safe_to_demangle(std::string_view symbol) {
  if (symbol.size() > longest_symbol) return false;
  if (symbol.starts_with("_Z") || symbol.starts_with("__Z")) return is_modest_itanium(symbol);
  if (symbol.starts_with("_R")) return is_modest(symbol, std::ranges::count(symbol, 'B'));
  return symbol.starts_with('?') && is_modest(symbol, std::ranges::count_if(symbol, is_digit));
}

}  // namespace

std::string demangle(std::string_view symbol) {
  return is_safe_to_demangle(symbol) ? llvm::demangle(symbol) : std::string(symbol);
}

std::string abbreviated(std::string name) {
  constexpr std::size_t shown = 72;
  if (name.size() <= 4 * kibibyte) return name;
  return name.substr(0, shown) + "... (" + fingerprint(Bytes(name)) + ")";
}

}  // namespace diffcause
