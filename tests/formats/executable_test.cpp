#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Executable : public Sandbox {
 public:
  Executable() { write("m.c", "const char* name = \"first\";\nint start(void) { return N + *name; }\n"); }

  void windows(const std::string& name, const std::string& cpu, int number, const std::string& flags) const {
    sh("clang-19 --target=" + cpu + "-windows-msvc -c m.c -o m.obj -DN=" + std::to_string(number) +
       " && lld-link-19 m.obj /dll /noentry /export:start /release /out:m.dll " + flags + " && mv m.dll " + name);
  }
  void apple(const std::string& name, const std::string& cpu, int number) const {
    sh("clang-19 --target=" + cpu + "-apple-macos11 -c m.c -DN=" + std::to_string(number) +
       " && ld64.lld-19 m.o -arch " + cpu + " -platform_version macos 11 11 -e _start -o m && mv m " + name);
  }
};

TEST_F(Executable, LinkTimeOfPeIsNoiseAndTheChecksumFollows) {
  for (const char* cpu : {"i686", "x86_64"}) {
    windows("a", cpu, 1, "/timestamp:1700000000 /debug /pdbaltpath:m.pdb");
    windows("b", cpu, 1, "/timestamp:1700000090 /debug /pdbaltpath:m.pdb");
    EXPECT_EQ(verdict("a b"), "noise-only: timestamp");
    EXPECT_THAT(report("a b"), AllOf(HasSubstr("+time stamp: 2023-11-14 22:14:50"), HasSubstr("+checksum"),
                                     HasSubstr("+debug directory time stamp")));
  }
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Executable, WrongChecksumOfPeIsContent) {
  windows("a", "x86_64", 1, "/timestamp:1");
  std::string bytes = read("a");
  bytes.at(bytes.find("PE") + 24 + 64) ^= 1;
  write("b", bytes);
  EXPECT_EQ(verdict("a b"), "real-change: content");
}

TEST_F(Executable, ReproduciblePeHasAHashInPlaceOfATime) {
  windows("a", "x86_64", 1, "/Brepro");
  windows("b", "x86_64", 2, "/Brepro");
  EXPECT_EQ(verdict("a b"), "real-change: code");
}

TEST_F(Executable, PeShowsImportsExportsAndSymbols) {
  windows("a", "x86_64", 1, "/timestamp:1 /debug:symtab");
  write("k.def", "LIBRARY k.dll\nEXPORTS\nlaunch\n");
  sh("llvm-dlltool-19 -m i386:x86-64 -d k.def -l k.lib && echo 'void with_a_long_name(void) {}' >> m.c");
  windows("b", "x86_64", 1, "/timestamp:1 /debug:symtab k.lib /include:launch /export:name,DATA");
  EXPECT_THAT(report("a b"),
              AllOf(HasSubstr("+k.dll: launch"), HasSubstr("+#1 name"), HasSubstr("class 2 with_a_long_name")));
}

TEST_F(Executable, DataAfterAnAuthenticodeSignatureIsContent) {
  windows("plain", "x86_64", 1, "/timestamp:1");
  sh(R"(python3 - <<'END'
import struct
for name, key, extra in ('a', b'1', b''), ('b', b'2', b''), ('c', b'1', b'smuggled'):
    image = bytearray(open('plain', 'rb').read())
    optional = image.index(b'PE\0\0') + 24
    blob = b'\x30\x82\x01\x04' + key * 0x104 + extra
    struct.pack_into('<I', image, optional + 64, 0)
    struct.pack_into('<II', image, optional + 144, len(image), 8 + len(blob))
    open(name, 'wb').write(image + struct.pack('<IHH', 8 + len(blob), 0x200, 2) + blob)
END)");
  EXPECT_EQ(verdict("a b"), "noise-only: signature");
  EXPECT_EQ(verdict("plain a"), "noise-only: signature");
  EXPECT_EQ(verdict("a c"), "real-change: content signature");
}

TEST_F(Executable, PeResourcesAreListed) {
  sh(R"(echo '7 RCDATA { "one" }' > a.rc && echo '7 RCDATA { "three" }' > b.rc
        llvm-rc-19 -no-preprocess a.rc && llvm-rc-19 -no-preprocess b.rc)");
  windows("a", "x86_64", 1, "/timestamp:1 a.res");
  windows("b", "x86_64", 1, "/timestamp:1 b.res");
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("+size of resource /10/7/1033: 5"), HasSubstr("section .rsrc")));
  EXPECT_EQ(verdict("a b"), "real-change: content");
}

TEST_F(Executable, SectionsOfAKernelImageAreMembers) {
  windows("stub", "x86_64", 1, "/timestamp:1");
  sh(R"(for side in quiet debug; do
          echo $side > line && llvm-objcopy-19 --add-section .cmdline=line --set-section-flags .cmdline=data,readonly stub $side
        done)");
  EXPECT_THAT(report("quiet debug"), AllOf(HasSubstr("── .cmdline"), HasSubstr("+debug")));
}

TEST_F(Executable, MachOPageHashesAreRecomputed) {
  apple("a", "arm64", 1);
  apple("c", "arm64", 2);
  EXPECT_EQ(verdict("a c"), "real-change: code");
  sh(R"(python3 - <<'END'
import hashlib
a = open('a', 'rb').read()
at = a.index(b'\x1b\0\0\0\x18\0\0\0') + 8
stale = a[:at] + bytes(range(16)) + a[at + 16:]
open('stale', 'wb').write(stale)
open('b', 'wb').write(stale.replace(hashlib.sha256(a[:4096]).digest(), hashlib.sha256(stale[:4096]).digest()))
END)");
  EXPECT_EQ(verdict("a b"), "noise-only: debug-info-only");
  EXPECT_EQ(verdict("a stale"), "real-change: content");
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Executable, UniversalMachOIsComparedByArchitecture) {
  apple("arm", "arm64", 1);
  apple("one", "x86_64", 1);
  apple("two", "x86_64", 2);
  sh("llvm-lipo-19 -create arm one -output a && llvm-lipo-19 -create arm two -output b");
  EXPECT_EQ(verdict("a b"), "real-change: code");
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("x86_64"), HasSubstr("__TEXT,__text"), Not(HasSubstr("arm64"))));
}

}  // namespace
}  // namespace diffcause
