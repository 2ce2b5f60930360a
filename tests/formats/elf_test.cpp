#include "formats/elf/elf.h"

#include <algorithm>
#include <random>

#include "formats/elf/image.h"
#include "formats/elf/strings.h"
#include "io/matches.h"
#include "io/workspace.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view library_source = R"(
extern int outside(int), outside_value;
int global = 3;
static int local;
__thread int per_thread;
int *pointers[] = {&global, &local, &local, &local, &outside_value - 1};
const char *greeting(void) { return "a greeting to find"; }
int function(int x) { return outside(x) + global + local + per_thread; }
)";

constexpr std::string_view program_source = R"(
#include <stdio.h>
static int chosen(void) { return 0; }
static void *choose(void) { return chosen; }
int indirect(void) __attribute__((ifunc("choose")));
char large[200000];
int main(void) { fputs("a line\nand another\n\x01\tthen \x02 this", stdout); return indirect(); }
)";

constexpr std::string_view link_library =
    "echo 'ONE { global; }; TWO { function; pointers; } ONE;' > versions\n"
    "gcc -shared -fPIC library.c -o library.so -Wl,--version-script=versions,-soname,libx.so.1,-rpath,/opt/x "
    "-Wl,-z,pack-relative-relocs,-z,now,-z,noseparate-code,-z,norelro,--build-id,--no-as-needed\n";

class Elf : public Sandbox {
 protected:
  Elf() {
    write("library.c", library_source);
    write("program.c", program_source);
  }

  Description describe(std::string content) {
    Description description;
    elf_format.describe({.name = "file", .bytes = Bytes(std::move(content)), .workspace = workspace_}, description);
    return description;
  }

  static const View& view(const Description& description, std::string_view part_of_title) {
    for (const View& candidate : description.views) {
      if (candidate.title.find(part_of_title) != std::string::npos) return candidate;
    }
    throw std::out_of_range(std::string(part_of_title));
  }

  /// The views follow binutils 2.40. Later releases know the names of a few more constants, and list RELR in another
  /// way.
  [[nodiscard]] std::string comparable(const std::string& text) const {
    static const Regex respelled(
        R"(LLVM_ADDRSIG +|LOOS\+0xfff4c03 +|(?:ARM_)?EXIDX +(?=0x)|\((?:Processor Specific: 7000000[013]|DT_X86_64_PLT\w*)\) +)"
        R"(|Relocation section '\.relr\.dyn'(?:.+\n)+)");
    return has_same_binutils_ ? text : replace_matches(respelled, text, "");
  }

  /// Holds each view that is titled with a command against that command. Of a hex dump, the rows are tested elsewhere.
  void expect_same_as_tools(const std::string& name) {
    const Description description = describe(read(name));
    EXPECT_THAT(description.damage, IsEmpty()) << name;
    for (const View& each : description.views) {
      if (!each.title.ends_with(" {}")) continue;
      const std::string expected = run(each.title.substr(0, each.title.size() - 2) + name).out;
      if (each.text) {
        EXPECT_EQ(comparable(each.text()), comparable(expected)) << name << ": " << each.title;
        continue;
      }
      const Dump dump = each.dump();
      EXPECT_THAT(expected, testing::StartsWith(dump.heading + "  0x"));
      EXPECT_THAT(expected, testing::EndsWith("\n" + dump.footer));
      EXPECT_EQ(std::stoull(expected.substr(dump.heading.size(), 20), nullptr, 16), dump.address);
      EXPECT_EQ(std::ranges::count(expected.substr(dump.heading.size()), '\n'), (dump.bytes.size() + 15) / 16 + 1);
    }
  }

  /// All that a view gives a reader to see.
  static std::string rendering(const View& each) {
    std::string text = each.text ? each.text() : "";
    if (each.dump) text += each.dump().bytes.view();
    for (const Field& field : each.fields ? each.fields() : Fields()) {
      if (!field.shown) text += field.name + ": " + field.value + "\n";
    }
    return text;
  }

  static bool touches(const std::vector<Bytes>& parts, std::size_t offset) {
    return std::ranges::any_of(parts, [&](const Bytes& part) { return offset - part.offset() < part.size(); });
  }

  /// Whether flipping `bit` of a byte changes some view that says it reads that byte, other than the strings.
  bool flip_shows(std::string content, const Description& before, std::size_t offset, unsigned bit) {
    content[offset] = static_cast<char>(content[offset] ^ (1 << bit));
    try {
      const Description after = describe(content);
      if (after.views.size() != before.views.size()) return true;
      for (std::size_t i = 0; i < before.views.size(); ++i) {
        const View& each = before.views[i];
        // Views are paired by their titles.
        if (each.title != after.views[i].title) return true;
        const bool reads_it = touches(each.covers, offset) || touches(each.depends_on, offset);
        if (reads_it && each.kind != Kind::echo && rendering(each) != rendering(after.views[i])) return true;
      }
      return false;
    } catch (const BadInput&) {
      return true;
    }
  }

 private:
  Workspace workspace_;
  bool has_same_binutils_ = sh("readelf --version").find(" 2.40\n") != std::string::npos;
};

TEST_F(Elf, PrintsWhatTheToolsDoForPrograms) {
  sh("gcc -fcf-protection -pie -fPIE program.c -o pie && gcc -no-pie -s program.c -o fixed");
  expect_same_as_tools("pie");
  expect_same_as_tools("fixed");
}

TEST_F(Elf, PrintsWhatTheToolsDoForAStaticProgram) {
  sh("gcc -static program.c -o static");
  expect_same_as_tools("static");
}

TEST_F(Elf, PrintsWhatTheToolsDoForLibraries) {
  sh(link_library);
  expect_same_as_tools("library.so");
  EXPECT_THAT(view(describe(read("library.so")), "--relocs").text(), HasSubstr(".relr.dyn"));
  // From 2.44 on, binutils comes without gold.
  if (run("command -v ld.gold").status != 0) return;
  sh("gcc -shared -fPIC -fuse-ld=gold library.c -o gold.so");
  expect_same_as_tools("gold.so");
}

TEST_F(Elf, PrintsWhatTheToolsDoForObjects) {
  sh("gcc -c -O2 -g -gz -frecord-gcc-switches program.c");
  expect_same_as_tools("program.o");
}

TEST_F(Elf, PrintsWhatTheToolsDoForTheSystemsLibraries) {
  sh("for name in libgcc_s.so.1 libm.so.6; do objcopy -R .gnu_debuglink $(gcc -print-file-name=$name) $name; done");
  expect_same_as_tools("libgcc_s.so.1");
  expect_same_as_tools("libm.so.6");
}

class ElfTarget : public Elf, public testing::WithParamInterface<std::string> {};

TEST_P(ElfTarget, PrintsWhatTheToolsDo) {
  const std::string clang = "clang-19 --target=" + GetParam();
  sh(clang + " -fPIC -O1 -c library.c && " + clang + " -fuse-ld=lld -nostdlib -shared library.o -o library.so");
  expect_same_as_tools("library.o");
  expect_same_as_tools("library.so");
}

INSTANTIATE_TEST_SUITE_P(Each, ElfTarget,
                         testing::Values("i386-linux-gnu", "aarch64-linux-gnu -mbranch-protection=bti+pac-ret",
                                         "armv7-linux-gnueabihf", "powerpc64le-linux-gnu", "powerpc64-linux-gnu",
                                         "riscv64-linux-gnu", "s390x-linux-gnu", "mips-linux-gnu",
                                         "mips64el-linux-gnuabi64", "loongarch64-linux-gnu"));

TEST_F(Elf, DecodesNotes) {
  write("notes.s", R"(.section .note.mixed, "a", %note
    .long 4, 8, 4;          .ascii "Go\0\0", "abcd/efg"
    .long 4, 12, 0xcafe1a7e; .ascii "FDO\0", "{\"os\":\"x\"}\0\0"
    .long 4, 3, 77;         .ascii "Any\0", "xyz\0"
    .long 8, 32, 3;         .ascii "stapsdt\0"; .quad 1, 2, 3; .ascii "a\0b\0cde\0"
    .long 0, 0, 1
  )");
  sh("gcc -c notes.s");
  expect_same_as_tools("notes.o");

  std::vector<std::string> build_ids;
  for (const Field& field : view(describe(read("notes.o")), "--notes").fields()) {
    if (field.kind == Kind::build_id) build_ids.push_back(field.value);
  }
  EXPECT_THAT(build_ids, ElementsAre("abcd/efg"));
}

TEST_F(Elf, KnowsPropertiesNewerThanReadelf) {
  write("gcs.s",
        ".section .note.gnu.property, \"a\", %note\n.balign 8\n.long 4, 16, 5, 0x554e47, 0xc0000000, 4, 7, 0\n");
  sh("clang-19 --target=aarch64-linux-gnu -c gcs.s");
  EXPECT_THAT(view(describe(read("gcs.o")), "--notes").text(), HasSubstr("AArch64 feature: BTI, PAC, GCS\n"));
}

TEST_F(Elf, FindsStringsAtEveryAlignment) {
  std::mt19937 random(1);
  std::string bytes;
  while (bytes.size() < 100'000) {
    for (auto count = random() % (random() % 8 == 0 ? 200 : 12); count > 0; --count) {
      bytes += static_cast<char>(' ' + random() % 95);
    }
    bytes += static_cast<char>(random());
  }
  bytes.resize(64 * 1500 - 9);
  bytes += "\n8 at end";
  write("bytes", bytes);
  EXPECT_EQ(elf::printable_strings(Bytes(bytes)), sh("strings --all --bytes=8 bytes"));
}

TEST_F(Elf, LeavesDebugFileNamesOutOfTheStrings) {
  const std::string name = std::string(38, 'a') + ".debug\n";
  EXPECT_EQ(elf::printable_strings(Bytes(name + " " + name + "/" + name + "short.debug")),
            "/" + name + "short.debug\n");
}

TEST_F(Elf, DecompressesSections) {
  sh("gcc -c -g library.c && for way in zlib zlib-gnu zstd; do "
     "objcopy --compress-debug-sections=$way library.o $way.o; done");
  const Bytes plain = view(describe(read("library.o")), "debug_info {}").dump().bytes;
  for (const std::string name : {"zlib.o", "zlib-gnu.o", "zstd.o"}) {
    const Description description = describe(read(name));
    EXPECT_EQ(view(description, "debug_info {}").dump().bytes.view(), plain.view()) << name;
    EXPECT_EQ(view(description, "debug_info {}").raw_kind, Kind::compression) << name;
  }
}

TEST_F(Elf, TakesNoLoadedSectionForHarmless) {
  sh("gcc -c -g library.c && objcopy --set-section-flags .comment=alloc,readonly library.o loaded.o");
  const Description description = describe(read("library.o"));
  EXPECT_EQ(view(description, "=.text").kind, Kind::code);
  EXPECT_EQ(view(description, "=.debug_info").kind, Kind::debug_info);
  EXPECT_EQ(view(description, "=.debug_str").kind, Kind::debug_info);
  EXPECT_EQ(view(description, "=.comment").fields().at(0).kind, Kind::toolchain);
  EXPECT_EQ(view(describe(read("loaded.o")), "=.comment").kind, Kind::text);
}

TEST_F(Elf, SaysModifiedOnlyWithEvidence) {
  sh("gcc program.c -Wl,--build-id -o fresh && gcc program.c -Wl,--build-id=none -o no-id\n"
     "objcopy --add-gnu-debuglink=no-id fresh linked");
  EXPECT_THAT(describe(read("fresh")).comments, IsEmpty());
  EXPECT_THAT(describe(read("no-id") + "trailer").comments, IsEmpty());
  EXPECT_THAT(describe(read("fresh") + "trailer").comments, ElementsAre(HasSubstr("has been modified")));
  EXPECT_THAT(describe(read("linked")).comments, ElementsAre(HasSubstr("has been modified")));
}

TEST_F(Elf, ReadsATruncatedFileByItsSegments) {
  sh(link_library);
  const std::string whole = read("library.so");
  const Description cut = describe(whole.substr(0, elf::Image(Bytes(whole)).header().sections_offset));
  EXPECT_THAT(cut.damage, ElementsAre(HasSubstr("section headers at offset")));
  EXPECT_EQ(view(cut, "--dynamic").text(), sh("readelf --wide --dynamic library.so"));
  EXPECT_THAT(view(cut, "--notes").text(), HasSubstr("Build ID: "));
  EXPECT_THAT(view(cut, "strings").text(), HasSubstr("a greeting to find\n"));
}

TEST_F(Elf, ReadsAFileWithoutSections) {
  sh(std::string(link_library) + "llvm-objcopy-19 --strip-sections library.so bare.so");
  const Description bare = describe(read("bare.so"));
  EXPECT_THAT(bare.damage, IsEmpty());
  for (const std::string option : {"--file-header", "--program-header", "--sections", "--dynamic", "--notes"}) {
    EXPECT_EQ(view(bare, option).text(), sh("readelf --wide " + option + " bare.so"));
  }
}

TEST_F(Elf, ReadsExtendedSectionNumbers) {
  sh("seq 65300 | sed 's/.*/.section s&\\nf&:/' > many.s && gcc -c many.s");
  const Description description = describe(read("many.o"));
  for (const std::string option : {"--file-header", "--symbols"}) {
    EXPECT_TRUE(view(description, option).text() == sh("readelf --wide " + option + " many.o")) << option;
  }
}

TEST_F(Elf, BoundsTheWorkOnOverlappingSections) {
  sh("seq 200 | sed 's/.*/.section s&\\n.byte 1/' > many.s && clang-19 --target=x86_64-linux-gnu -c many.s");
  std::string content = read("many.o");
  const elf::Image sound{Bytes(content)};
  for (const elf::Section& section : sound.sections()) {
    if (!section.name.starts_with('s')) continue;
    const std::size_t entry = sound.header().sections_offset + section.index * sizeof(Elf64_Shdr);
    content[entry + offsetof(Elf64_Shdr, sh_size) + 1] = 0x20;
  }
  const Description description = describe(content);
  EXPECT_THAT(description.damage, Contains(HasSubstr("overlaps other sections")));
  std::size_t covered = 0;
  for (const View& each : description.views) {
    for (const Bytes& part : each.covers) covered += part.size();
  }
  EXPECT_LE(covered, 3 * content.size());
}

TEST_F(Elf, ShowsAFlipInAnyByteThatItClaims) {
  sh(link_library);
  const std::string content = read("library.so");
  const Description before = describe(content);
  std::mt19937 random(1);
  std::size_t claimed = 0;
  for (std::size_t offset = 0; offset < content.size(); ++offset) {
    if (std::ranges::none_of(before.views, [&](const View& each) { return touches(each.covers, offset); })) continue;
    ++claimed;
    const unsigned bit = random() % 8;
    EXPECT_TRUE(flip_shows(content, before, offset, bit)) << "bit " << bit << " at " << offset;
  }
  EXPECT_GT(claimed, content.size() * 9 / 10);
}

TEST_F(Elf, HidesNoByteBehindNoise) {
  const auto build = [&](const std::string& date, const std::string& name) {
    write("library.c", std::string(library_source) + "const char *built = \"" + date + "\";");
    sh(std::string(link_library) + "mv library.so " + name);
  };
  build("Jan  1 2020", "left");
  build("Feb  2 2021", "right");
  EXPECT_THAT(report("left right"), testing::AllOf(HasSubstr("Build ID: "), HasSubstr("+Feb  2 2021")));
  expect_no_byte_hides("left", "right");
}

}  // namespace
}  // namespace diffcause
