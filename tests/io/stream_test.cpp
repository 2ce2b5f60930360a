#include "io/stream.h"

#include <fmt/format.h>

#include <random>

#include "io/decompress.h"
#include "io/errors.h"
#include "io/reader.h"
#include "io/tasks.h"
#include "io/workspace.h"
#include "io/xz_blocks.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::HasSubstr;

std::string random_text(std::mt19937& random, std::size_t size) {
  std::string text(size, '\0');
  for (char& c : text) c = static_cast<char>('a' + random() % 7);
  return text;
}

TEST(StreamReader, GivesTheSameBytesHoweverTheyAreCut) {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    const Bytes whole(random_text(random, random() % 3000));
    Workspace workspace({}, round % 2 == 0 ? mebibyte : 0);
    std::size_t sent = 0;
    StreamReader reader(stream_from([&] {
                          Bytes chunk = whole.clamp(sent, 1 + random() % 200);
                          sent += chunk.size();
                          return chunk;
                        }),
                        workspace);
    std::string observed;
    reader.observe([&observed](const Bytes& piece) { observed += piece.view(); });
    while (reader.position() < whole.size()) {
      const std::size_t count = random() % 400;
      const Bytes wanted = whole.clamp(reader.position(), count);
      ASSERT_EQ((random() % 2 == 0 ? reader.peek(count) : reader.take(count)).view(), wanted.view());
    }
    EXPECT_TRUE(reader.take(1).empty());
    EXPECT_EQ(observed, whole.view());
  }
}

TEST(StreamReader, GathersAChunkAtATimeWhetherOrNotTheForecastIsRight) {
  std::mt19937 random(8);
  const Bytes whole(random_text(random, 12 * mebibyte));
  std::size_t steps = 0;
  for (int round = 0; round < 12; ++round) {
    Workspace workspace({}, round % 2 == 0 ? 64 * mebibyte : 0);
    std::size_t sent = 0;
    std::size_t chunks = 0;
    StreamReader reader(stream_from([&] {
                          Bytes chunk = whole.clamp(sent, 1 + random() % mebibyte);
                          sent += chunk.size();
                          ++chunks;
                          return chunk;
                        }),
                        workspace);
    std::string observed;
    reader.observe([&observed](const Bytes& piece) { observed += piece.view(); });
    while (reader.position() < whole.size()) {
      const std::size_t count = random() % (5 * mebibyte);
      const std::size_t forecast = random() % 2 == 0 ? count : random() % (8 * mebibyte);
      for (std::size_t before = chunks; reader.gather([forecast] { return forecast; }); before = chunks, ++steps)
        ASSERT_LE(chunks, before + 1);
      const Bytes wanted = whole.clamp(reader.position(), count);
      ASSERT_TRUE(reader.take(count) == wanted);
    }
    EXPECT_TRUE(observed == whole.view());
  }
  EXPECT_GT(steps, 50);
}

TEST(Workspace, SpillsOnlyPastItsBudget) {
  Workspace workspace({}, 1000);
  const Bytes bytes(std::string(600, 'x'));
  std::optional<Bytes> first = workspace.set_aside(bytes);
  EXPECT_EQ(workspace.spilled(), 0);
  const Bytes second = workspace.set_aside(bytes);
  EXPECT_EQ(workspace.spilled(), 600);
  first.reset();
  EXPECT_EQ(workspace.set_aside(bytes), bytes);
  EXPECT_EQ(workspace.spilled(), 600);
  EXPECT_EQ(second, bytes);
}

TEST(Reader, NamesTheOffsetOfAReadPastTheEnd) {
  Reader reader(Bytes(std::string("\x01\x02\x03\x7f\x04")).from(1), std::endian::big);
  EXPECT_EQ(reader.u16(), 0x0203);
  EXPECT_EQ(reader.sleb128(), -1);
  EXPECT_THAT([&] { reader.u32(); }, testing::ThrowsMessage<BadInput>(HasSubstr("at offset 4")));
}

TEST(Tasks, AFailureReachesTheWaiterAndSparesTheRest) {
  run_with_threads(4, [] {
    std::vector<int> done(100);
    TaskGroup group;
    group.run([] { throw BadInput("broken"); });
    group.run([&done] { for_each_index(done.size(), [&done](std::size_t i) { ++done[i]; }); });
    EXPECT_THROW(group.wait(), BadInput);
    EXPECT_THAT(done, testing::Each(1));
  });
}

class Decompress : public Sandbox {
 protected:
  std::pair<std::string, std::string> decoded(Codec codec, const std::string& input) {
    StreamReader reader(decompress(codec, Bytes(input)), workspace_);
    std::string output(reader.take_rest().view());
    return {output, reader.damage()};
  }

  std::mt19937 random_{3};
  std::string text_ = random_text(random_, 300'000);
  Workspace workspace_;
};

TEST_F(Decompress, ReadsConcatenatedStreamsAndKeepsWhatPrecedesDamage) {
  write("text", text_);
  for (const auto& [codec, program] :
       {std::pair{Codec::gzip, "gzip"}, {Codec::xz, "xz"}, {Codec::zstd, "zstd"}, {Codec::bzip2, "bzip2"}}) {
    const std::string once = sh(fmt::format("{} <text", program));
    EXPECT_TRUE(decoded(codec, once + once) == std::pair(text_ + text_, std::string())) << program;
    const auto [output, damage] = decoded(codec, once + once.substr(0, once.size() / 2));
    EXPECT_TRUE(output.starts_with(text_)) << program;
    EXPECT_THAT(damage, HasSubstr("cut short")) << program;
  }
}

TEST_F(Decompress, GzipEndsWhereItsTrailerDoes) {
  for (std::size_t size = 0; size < 40; ++size) {
    write("text", text_.substr(0, size * size * size));
    const std::string stored = sh("gzip <text");
    const auto progress = std::make_shared<DecodeProgress>();
    StreamReader reader(decompress(Codec::gzip, Bytes(stored + text_.substr(0, size)), progress), workspace_);
    EXPECT_EQ(reader.take_rest().size(), size * size * size);
    EXPECT_EQ(reader.damage(), "");
    EXPECT_EQ(progress->consumed, stored.size());
  }
}

TEST_F(Decompress, ABlockThatTwoStreamsShareIsDecodedOnce) {
  write("text", text_);
  const Bytes left(sh("xz --block-size=100000 <text"));
  const Bytes right(sh("{ head -c -1 text; printf x; } | xz --block-size=100000"));
  const std::shared_ptr<SharedBlocks> shared = SharedBlocks::of(left, right);
  const auto first = decompress(Codec::xz, left, nullptr, shared);
  const auto second = decompress(Codec::xz, right, nullptr, shared);
  for (const bool is_shared : {true, true, false}) {
    const Bytes a = first->next();
    const Bytes b = second->next();
    EXPECT_EQ(a.view().data() == b.view().data(), is_shared);
    EXPECT_EQ(a == b, is_shared);
  }
  EXPECT_EQ(SharedBlocks::of(left, Bytes(sh("xz --block-size=90000 <text"))), nullptr);
}

TEST_F(Decompress, XzBlocksGiveTheSameResultOnAnyNumberOfThreads) {
  write("text", text_);
  const std::string sound = sh("xz --block-size=20000 <text");
  ASSERT_EQ(xz_blocks(Bytes(sound)).size(), 15);
  std::string corrupt = sound;
  corrupt[corrupt.size() / 2] ^= 1;
  const auto expected = decoded(Codec::xz, corrupt);
  EXPECT_THAT(expected.second, HasSubstr("corrupt data"));
  EXPECT_TRUE(expected.first.starts_with(text_.substr(0, 140'000)));
  for (const std::size_t jobs : {1, 2, 16}) {
    run_with_threads(jobs, [&] {
      EXPECT_TRUE(decoded(Codec::xz, sound).first == text_);
      EXPECT_TRUE(decoded(Codec::xz, corrupt) == expected);
    });
  }
}

}  // namespace
}  // namespace diffcause
