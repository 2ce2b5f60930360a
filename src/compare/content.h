#pragma once

#include <memory>
#include <vector>

#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

/// The content of one member while it is compared: whole, or as a stream of which only the start has been seen.
class Content {
 public:
  /// Starts decoding, if there is any to do.
  Content(const Member& member, std::vector<Ancestor> ancestors, Workspace& workspace,
          const std::shared_ptr<SharedBlocks>& shared = nullptr);

  /// Reads the start, and tells whether the rest is long and in a format that can be read forward.
  bool can_stream();
  /// Reads all of it.
  void load();
  /// Reads all of both, in step, so that their decompressors work side by side.
  static void load(Content& left, Content& right);
  /// Computes these digests, of the whole or as the stream passes.
  void start_digests(const std::vector<DigestAlgorithm>& algorithms);
  std::vector<std::string> finish_digests();

  /// The first format that recognises it, if any.
  [[nodiscard]] const Format* recognise() const;
  /// Damage goes into the description.
  void describe(const Format& format, Description& out);

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// What went wrong in decoding it, so far.
  [[nodiscard]] const std::string& damage() const { return source_.damage(); }

 private:
  void set_whole(Bytes bytes);

  File file_;
  StreamReader source_;
  std::function<void(Description&)> describe_;  ///< the member's own, which takes the place of the format's
  bool is_decoded_;
  bool is_whole_ = false;
  std::unique_ptr<StreamReader> replay_;  ///< reads the whole content again, for a format that wants a stream
  std::vector<Digester> digesters_;
};

/// Whether the two are equal, as far as that can be told without opening them.
bool is_known_equal(const Member& left, const Member& right);

/// Nothing if it cannot be read to its end.
std::optional<Bytes> whole_content(const Member& member, Workspace& workspace);

/// The recorded digests of a member, on one `side` of each result.
std::vector<MemberDigest> digests_of_content(const Member& member, std::string MemberDigest::* side,
                                             Workspace& workspace);

}  // namespace diffcause
