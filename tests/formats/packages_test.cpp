#include <fmt/format.h>

#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Packages : public Sandbox {
 protected:
  Packages() {
    sh("mkdir a b; seq 50 | tee a/same >b/same; echo old >a/note; echo new >b/note; ln -s same a/link; ln -s same "
       "b/link\n"
       "touch -h -d @1000000000 a/* b/*");
  }

  /// Runs `script` with `$s` set to each side.
  void for_both(std::string_view script) { sh(fmt::format("for s in a b; do {}\ndone", script)); }

  void cpio(std::string_view format) { for_both(fmt::format("(cd $s; ls | cpio --quiet -o -H {}) >$s.cpio", format)); }

  void expect_note_changed(std::string_view arguments) {
    EXPECT_THAT(report(arguments), AllOf(HasSubstr(" -old\n"), HasSubstr(" +new\n"), Not(HasSubstr("other bytes")),
                                         Not(HasSubstr("amaged"))))
        << arguments;
  }

  void rpmbuild(std::string_view side, std::string_view host, std::string_view payload = "w9.gzdio") {
    write("p.spec",
          "Name: p\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%description\nd\n"
          "%install\nmkdir -p %{buildroot}/opt; cp -a %{from} %{buildroot}/opt/p\n%files\n/opt/p\n");
    sh(fmt::format(
        "SOURCE_DATE_EPOCH=1000000000 rpmbuild --quiet -bb p.spec -D \"_topdir $PWD/top\" -D \"_tmppath $PWD\" "
        "-D \"_dbpath $PWD/db\" -D \"from $PWD/{0}\" -D '_buildhost {1}' -D '_binary_payload {2}' "
        "-D '__os_install_post %nil' -D 'use_source_date_epoch_as_buildtime 1' "
        "-D 'clamp_mtime_to_source_date_epoch 1' 2>&1; mv top/RPMS/noarch/*.rpm {0}-{1}.rpm",
        side, host, payload));
  }
};

TEST_F(Packages, ReadsEveryDialectOfCpio) {
  for (const char* format : {"newc", "crc", "odc", "bin"}) {
    cpio(format);
    expect_note_changed("a.cpio b.cpio");
    EXPECT_EQ(verdict("a.cpio b.cpio"), "real-change: content serialization");
    expect_no_byte_hides("a.cpio", "b.cpio", 12);
  }
}

TEST_F(Packages, ShowsBitsOfAModeThatTheListingHasNoLetterFor) {
  sh("touch -d @5 b/link b/note b/same -h");
  cpio("newc");
  sh("printf 1 | dd of=b.cpio bs=1 seek=15 conv=notrunc status=none");
  EXPECT_THAT(report("a.cpio b.cpio"), HasSubstr("+link: mode: 100120777\n"));
}

TEST_F(Packages, InodeNumbersAreNoiseUnlessTheyLinkOtherFiles) {
  sh("cp -a a/note b/note");
  cpio("newc");
  EXPECT_EQ(verdict("a.cpio b.cpio"), "noise-only: serialization");
  sh("touch -d @0 {a,b}/{1,2}; ln a/1 a/3; ln a/2 a/4; ln b/2 b/3; ln b/1 b/4");
  cpio("odc");
  EXPECT_THAT(report("a.cpio b.cpio"), HasSubstr("+3: hard link to: 2"));
  EXPECT_EQ(verdict("a.cpio b.cpio"), "real-change: content serialization");
}

TEST_F(Packages, RenumberedInodesFollowFromAnAddedFile) {
  sh("cp -a a/note b/note; touch b/more");
  cpio("newc --reproducible");
  EXPECT_EQ(verdict("a.cpio b.cpio"), "real-change: added-or-removed");
}

TEST_F(Packages, OpensEverySegmentOfAnInitramfs) {
  cpio("newc");
  for_both("{ cat a.cpio a.cpio; zstd -c $s.cpio; } >$s.img");
  expect_note_changed("a.img b.img");
}

TEST_F(Packages, RecomputesTheDigestsOfAnRpm) {
  rpmbuild("a", "aspen");
  rpmbuild("a", "juniper");
  rpmbuild("b", "aspen", "w3.zstdio");
  EXPECT_EQ(verdict("a-aspen.rpm a-juniper.rpm"), "noise-only: build-host");
  sh("mv a-aspen.rpm gzip.rpm");
  rpmbuild("a", "aspen", "w1.xzdio");
  EXPECT_EQ(verdict("gzip.rpm a-aspen.rpm"), "noise-only: compression");
  sh("mv gzip.rpm a-aspen.rpm");
  expect_note_changed("a-aspen.rpm b-aspen.rpm");
  EXPECT_THAT(
      report("a-aspen.rpm b-aspen.rpm"),
      AllOf(HasSubstr("+/opt/p/note: FILEDIGESTS: " + sh("sha256sum <b/note").substr(0, 64)), Not(HasSubstr("wrong"))));
  expect_no_byte_hides("a-aspen.rpm", "a-juniper.rpm", 30);
  sh("sed s/aspen/birch/ a-aspen.rpm >forged.rpm");
  EXPECT_EQ(verdict("a-aspen.rpm forged.rpm"), "real-change: build-host content");
}

TEST_F(Packages, AFileAddedToAnRpmIsOnlyThat) {
  sh("cp -a a/note b/note; mkdir b/added; echo '<html></html>' >b/added/page.html");
  rpmbuild("a", "aspen");
  rpmbuild("b", "aspen");
  EXPECT_EQ(verdict("a-aspen.rpm b-aspen.rpm"), "real-change: added-or-removed") << report("a-aspen.rpm b-aspen.rpm");
}

TEST_F(Packages, TheBuildIdInAnRpmsClassOfAFileFollowsTheFile) {
  for_both("(cd $s; echo same >note; echo 'int f;' | gcc -g -shared -xc - -o lib.so; chmod -x lib.so)");
  rpmbuild("a", "aspen");
  rpmbuild("b", "aspen");
  EXPECT_EQ(verdict("a-aspen.rpm b-aspen.rpm"), "noise-only: build-path") << report("a-aspen.rpm b-aspen.rpm");
}

TEST_F(Packages, OpensLz4LzipAndLzma) {
  sh("seq 100000 >long");
  for (const auto& [compressor, suffix] : {std::pair{"lz4", "lz4"},
                                           {"lz4 -l", "lz4"},
                                           {"lz4 -BD -BX -B4", "lz4"},
                                           {"lzip -0", "lz"},
                                           {"xz -0 --format=lzma", "lzma"}}) {
    for_both(fmt::format("cat long $s/note | {} >$s.z", compressor));
    expect_note_changed("a.z b.z");
    sh("cat long a/note | gzip -1n >a.gz; { cat b.z; echo appended; } >more.z; head -c 999 b.z >cut.z");
    sh(fmt::format("cp a.z a.{}", suffix));
    EXPECT_EQ(verdict(fmt::format("a.{} a.gz", suffix)), "noise-only: compression") << compressor;
    EXPECT_THAT(report("b.z more.z"), HasSubstr("appended")) << compressor;
    EXPECT_THAT(report("b.z cut.z"), HasSubstr("cut short")) << compressor;
  }
}

TEST_F(Packages, OpensAUBootImage) {
  const std::string make = "mkimage -A arm -O linux -T kernel -C none -n test -d ";
  for_both("SOURCE_DATE_EPOCH=1 " + make + "$s/note $s.uboot");
  expect_note_changed("a.uboot b.uboot");
  sh("SOURCE_DATE_EPOCH=2 " + make + "a/note later.uboot");
  EXPECT_EQ(verdict("a.uboot later.uboot"), "noise-only: timestamp");
  expect_no_byte_hides("a.uboot", "later.uboot", 30);
}

/// Its arguments are the kernel, the release, what to add to the appended size, and the image to write.
constexpr std::string_view make_kernel_image = R"(
import lzma, struct, sys
kernel = open(sys.argv[1], 'rb').read()
payload = lzma.compress(kernel) + struct.pack('<I', len(kernel) + int(sys.argv[3]))
image = bytearray(1040)
image[0x1f1] = 1
image[0x1fe:0x208] = b'\x55\xaa\xeb\x66HdrS\x0f\x02'
struct.pack_into('<H', image, 0x20e, 0x100)
struct.pack_into('<II', image, 0x248, 16, len(payload))
image[0x300:0x305] = sys.argv[2].encode()
image += payload + b'decompressor'
struct.pack_into('<I', image, 0x1f4, (len(image) - 1024 + 15) // 16)
open(sys.argv[4], 'wb').write(image)
)";

TEST_F(Packages, OpensKernelImages) {
  write("make.py", make_kernel_image);
  for_both("python3 make.py $s/note 6.1-$s 0 $s.kernel");
  expect_note_changed("a.kernel b.kernel");
  EXPECT_THAT(report("a.kernel b.kernel"), HasSubstr("+release: 6.1-b"));
  expect_no_byte_hides("a.kernel", "b.kernel", 30);
}

TEST_F(Packages, TheSizeOfAKernelMustBeThatOfItsPayload) {
  write("make.py", make_kernel_image);
  sh(R"(tar -b20 -cf long.tar a/note; tar -b4 -cf short.tar a/note
    python3 make.py long.tar 6.1-a 0 long; python3 make.py short.tar 6.1-a 0 short
    python3 make.py short.tar 6.1-a 1 wrong)");
  EXPECT_THAT(verdict("long short"), testing::StartsWith("noise-only"));
  EXPECT_THAT(verdict("long wrong"), testing::StartsWith("real-change"));
}

TEST_F(Packages, OpensRustObjects) {
  write("make.py", R"(
import struct, zlib
for side in 'ab':
    data = zlib.compress(open(side + '/note', 'rb').read())[2:-4]
    open(side + '.deflate', 'wb').write(b'RUST_OBJECT' + struct.pack('<IQ', 1, len(data)) + data)
)");
  sh("python3 make.py");
  expect_note_changed("a.deflate b.deflate");
}

TEST_F(Packages, OpensThePackagesOfOtherDistributions) {
  for_both(R"(mkdir $s.parts; cd $s.parts; echo 2.0 >debian-binary; echo 'pkgname = p' >.PKGINFO
    tar -czf control.tar.gz .PKGINFO; tar -C ../$s -czf data.tar.gz .; tar -C ../$s --zstd -cf pkg-p.tar.zst .
    tar -czf ../$s.ipk ./debian-binary ./*.tar.gz; ar rc ../$s.ar.ipk debian-binary *.tar.gz
    tar -C ../$s --zstd -cf ../$s.pkg.tar.zst .
    { head -c 1024 <(tar -cf - .PKGINFO) | gzip; cat data.tar.gz; } >../$s.apk
    zip -q0 ../$s.conda pkg-p.tar.zst; tar -C ../$s -cjf ../$s.tar.bz2 .; cd ..)");
  for (const char* suffix : {"ipk", "ar.ipk", "pkg.tar.zst", "apk", "conda", "tar.bz2"})
    expect_note_changed(fmt::format("a.{0} b.{0}", suffix));
}

}  // namespace
}  // namespace diffcause
