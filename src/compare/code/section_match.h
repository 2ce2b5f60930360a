#pragma once

// Cuts one data section into the pieces of match_data.h, and compares them.

#include <map>
#include <set>
#include <span>

#include "compare/code/match_data.h"
#include "diff/numbering.h"

namespace diffcause {

/// What one round of matching has found.
struct DataFindings {
  std::vector<Run> runs;
  std::vector<ChangedPiece> changed;
  std::set<AddressPair> replaced;  ///< changed strings, of which one also stands for something else
};

class SectionMatch {
 public:
  /// The weight of a vote that is taken without a look at the data.
  static constexpr std::size_t sure = 1'000'000;

  /// One side, in two forms that do not change when things move.
  struct Contents {
    Contents(const Binary& side, const LoadedSection& own, bool is_left);

    /// With zeros for pointers.
    [[nodiscard]] Bytes cleared(std::uint64_t address, std::uint64_t size) const {
      return all_cleared.clamp(address - section.address, size);
    }
    /// With a hash of what each pointer leads to, so that tables of pointers can be lined up.
    [[nodiscard]] Bytes tagged(std::uint64_t address, std::uint64_t size) const;

    const Binary& binary;
    const LoadedSection& section;
    bool on_left;
    Bytes all_cleared;
  };

  SectionMatch(const Correspondence& places, const LoadedSection& left, const LoadedSection& right, bool is_reordered,
               const Deadline& deadline);

  [[nodiscard]] bool moved_whole() const { return moved_whole_; }
  [[nodiscard]] bool has_on_right(std::uint64_t b) const { return b - right_.section.address < right_.section.size; }

  /// Votes that one object is at `a` on the left and at `b` on the right. Tells whether that is new.
  bool vote(std::uint64_t a, std::uint64_t b, std::size_t weight);
  /// It will be reported, and not cut.
  void add_string(const SizedString& string);
  /// Takes the words at these addresses for equal, since they are the lengths of such strings.
  void excuse_lengths(const std::vector<AddressPair>& words);

  /// Cuts the section at the anchors with the most votes, and compares the pieces, unless nothing new was learnt.
  void match();
  [[nodiscard]] const DataFindings& findings() const { return findings_; }

 private:
  struct Vote {
    AddressPair anchor;
    std::size_t count = 0;
  };
  /// In order.
  using Anchors = std::vector<AddressPair>;
  /// For a string that has a place of its own, where the other side finds its like: inside another string, or at one
  /// that stands for something else too.
  using Spares = Sides<std::multimap<std::uint64_t, std::uint64_t>>;

  [[nodiscard]] Anchors best_anchors(std::span<const Vote> votes) const;
  [[nodiscard]] Spares find_spares(std::span<const Vote> votes, const Anchors& anchors,
                                   std::span<const std::uint64_t> right_cuts) const;
  bool looks_alike(std::uint64_t a, std::uint64_t b);
  void match_piece(Sides<std::uint64_t> start, Sides<std::uint64_t> end, const Spares& spares, DataFindings& out) const;
  bool match_strings(Sides<std::uint64_t> start, const Sides<Bytes>& bytes, const Spares& spares,
                     DataFindings& out) const;
  void add_edit_runs(Sides<std::uint64_t> start, Sides<std::uint64_t> size, std::vector<Run>& runs) const;
  [[nodiscard]] ChangedPiece piece_of(const SizedString& string) const;
  void add_doubts(const Anchors& anchors, std::vector<ChangedPiece>& changed) const;

  const Correspondence& places_;
  Contents left_;
  Contents right_;
  const Deadline& deadline_;
  bool is_reordered_;
  bool bytes_differ_;
  bool moved_whole_ = false;
  std::vector<Vote> votes_;
  Numbering vote_numbers_{0};
  /// Each start can have several lengths, as a folder does that begins a path.
  std::map<AddressPair, std::set<AddressPair>> sized_;
  std::size_t string_searches_ = 0;
  DataFindings findings_;
  bool has_news_ = true;
};

}  // namespace diffcause
