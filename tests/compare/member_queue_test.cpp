#include "compare/member_queue.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/archive/formats.h"
#include "io/tasks.h"
#include "io/workspace.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

constexpr std::size_t chunk_size = mebibyte;

/// An archive that comes in chunks, as it would from a decompressor.
struct Streamed {
  Streamed(const Format& format, const Bytes& archive, Workspace& workspace, const std::function<void()>& on_chunk)
      : reader(stream_from([this, archive, on_chunk] {
                 on_chunk();
                 return archive.clamp(chunk_size * chunks++, chunk_size);
               }),
               workspace) {
    format.describe_stream({.bytes = archive, .workspace = workspace}, reader, description);
  }

  std::ptrdiff_t chunks = 0;
  StreamReader reader;
  Description description;
  MemberQueue members{description};
};

using MemberQueues = Sandbox;

TEST_F(MemberQueues, ReadLargeMembersInStep) {
  const std::string large = std::string(120, 'n') + ".bin";
  sh(fmt::format("echo 1 >first; head -c 40M /dev/zero >{}; echo 2 >last", large));
  for (const auto& [format, command] : {std::pair{&tar_format, "tar --format=gnu -cT -"},
                                        {&tar_format, "tar --format=pax -cT -"},
                                        {&cpio_format, "cpio --quiet -o -H newc"}}) {
    SCOPED_TRACE(command);
    sh(fmt::format("printf '%s\\n' first {} last | {} >archive", large, command));
    const Bytes archive(read("archive"));
    run_with_threads(1, [&, &kind = *format] {
      Workspace workspace;
      std::ptrdiff_t lead = 0;
      std::ptrdiff_t greatest_lead = 0;
      const auto note = [&](std::ptrdiff_t step) { greatest_lead = std::max(greatest_lead, std::abs(lead += step)); };
      Streamed left(kind, archive, workspace, [&] { note(1); });
      Streamed right(kind, archive, workspace, [&] { note(-1); });
      for (const auto& [name, size] :
           {std::pair<std::string, std::size_t>{"first", 2}, {large, 40 * mebibyte}, {"last", 2}}) {
        for (const std::optional<Member>& popped : {left.members.pop(right.members), right.members.pop(left.members)}) {
          const Member member = popped.value_or(Member());
          EXPECT_EQ(member.name, name);
          EXPECT_EQ(member.bytes.size(), size);
        }
      }
      EXPECT_FALSE(left.members.pop(right.members));
      EXPECT_LE(greatest_lead, 3);
    });
  }
}

TEST_F(MemberQueues, AnOverriddenSizeIsNoReasonToReadAhead) {
  sh(R"(python3 - <<'END'
import io, tarfile
with tarfile.open('archive', 'w', format=tarfile.PAX_FORMAT) as archive:
    first = tarfile.TarInfo('first')
    first.size, first.pax_headers = 1 << 30, {'size': '0'}
    archive.fileobj.write(first.tobuf(tarfile.PAX_FORMAT))
    for number in range(40):
        member = tarfile.TarInfo(str(number))
        member.size = 1 << 19
        archive.addfile(member, io.BytesIO(bytes(member.size)))
END)");
  const Bytes archive(read("archive"));
  Workspace workspace;
  Streamed left(tar_format, archive, workspace, [] {});
  Streamed right(tar_format, archive, workspace, [] {});
  EXPECT_EQ(left.members.pop(right.members).value_or(Member()).name, "first");
  EXPECT_LE(left.chunks, 2);
}

}  // namespace
}  // namespace diffcause
