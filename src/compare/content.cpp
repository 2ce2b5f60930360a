#include "compare/content.h"

#include <system_error>

#include "formats/registry.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

constexpr std::size_t head_size = 64 * kibibyte;

/// Its bytes count towards the limit on expansion: as what was read if it is on disk, and else as what was unpacked.
std::unique_ptr<Stream> open_counted(const Member& member, Workspace& workspace,
                                     const std::shared_ptr<SharedBlocks>& shared = nullptr) {
  if (!member.open) return stream_of(member.bytes);
  const auto count = member.path.empty() ? &Workspace::count_unpacked : &Workspace::count_read;
  (workspace.*count)(0);
  return stream_from(
      [source = std::shared_ptr(shared ? member.open_sharing(shared) : member.open()), count, &workspace] {
        Bytes chunk = source->next();
        (workspace.*count)(chunk.size());
        return chunk;
      });
}

}  // namespace

Content::Content(const Member& member, std::vector<Ancestor> ancestors, Workspace& workspace,
                 const std::shared_ptr<SharedBlocks>& shared)
    : file_{member.name, {}, workspace, std::move(ancestors), member.path},
      source_(open_counted(member, workspace, shared), workspace),
      describe_(member.describe),
      is_decoded_(member.open && member.path.empty()) {}

bool Content::can_stream() {
  if (!is_decoded_) return false;
  file_.bytes = source_.peek(head_size);
  return file_.bytes.size() == head_size && recognise_stream(file_) != nullptr;
}

void Content::load() { set_whole(source_.take_rest()); }

void Content::set_whole(Bytes bytes) {
  file_.bytes = std::move(bytes);
  file_.encoding.clear();
  is_whole_ = true;
}

void Content::load(Content& left, Content& right) {
  Sides<Collector> whole{Collector(left.file_.workspace), Collector(right.file_.workspace)};
  Sides<Bytes> chunks;
  run_both([&] { chunks.left = left.source_.take_chunk(); }, [&] { chunks.right = right.source_.take_chunk(); });
  for (; !chunks.left.empty() || !chunks.right.empty();
       chunks = {left.source_.take_chunk(), right.source_.take_chunk()}) {
    whole.left.append(chunks.left);
    whole.right.append(chunks.right);
  }
  left.set_whole(whole.left.finish());
  right.set_whole(whole.right.finish());
}

void Content::start_digests(const std::vector<DigestAlgorithm>& algorithms) {
  for (const DigestAlgorithm algorithm : algorithms) digesters_.emplace_back(algorithm);
  const auto add = [this](const Bytes& bytes) {
    for (Digester& digester : digesters_) digester.add(bytes);
  };
  if (is_whole_) {
    add(file_.bytes);
  } else if (!digesters_.empty()) {
    source_.observe(add);
  }
}

std::vector<std::string> Content::finish_digests() {
  std::vector<std::string> digests;
  digests.reserve(digesters_.size());
  for (Digester& digester : digesters_) digests.push_back(digester.finish());
  return digests;
}

const Format* Content::recognise() const { return is_whole_ ? diffcause::recognise(file_) : recognise_stream(file_); }

void Content::describe(const Format& format, Description& out) {
  try {
    if (format.describe_stream == nullptr) {
      describe_ ? describe_(out) : format.describe(file_, out);
      return;
    }
    if (is_whole_) replay_ = std::make_unique<StreamReader>(stream_of(file_.bytes), file_.workspace);
    format.describe_stream(file_, is_whole_ ? *replay_ : source_, out);
  } catch (const BadInput& error) {
    out.damage.emplace_back(error.what());
  }
}

bool is_known_equal(const Member& left, const Member& right) {
  if (left.type != right.type || left.describe || right.describe) return false;
  const bool stored_alike = left.open || right.open ? !left.encoding.empty() && left.encoding == right.encoding : true;
  return stored_alike && left.bytes == right.bytes;
}

std::optional<Bytes> whole_content(const Member& member, Workspace& workspace) {
  if (!member.open) return member.bytes;
  try {
    StreamReader reader(open_counted(member, workspace), workspace);
    Bytes bytes = reader.take_rest();
    return reader.damage().empty() ? std::optional(std::move(bytes)) : std::nullopt;
  } catch (const BadInput&) {
    return std::nullopt;
  } catch (const std::system_error& error) {
    if (is_full_disk(error)) throw;
    return std::nullopt;
  }
}

std::vector<MemberDigest> digests_of_content(const Member& member, std::string MemberDigest::* side,
                                             Workspace& workspace) {
  if (member.type != Member::Type::file || member.digests.of_itself.empty()) return {};
  Content content(member, {}, workspace);
  content.load();
  content.start_digests(member.digests.of_itself);
  std::vector<MemberDigest> digests;
  for (std::string& digest : content.finish_digests()) digests.emplace_back().*side = std::move(digest);
  return digests;
}

}  // namespace diffcause
