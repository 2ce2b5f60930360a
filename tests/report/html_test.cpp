#include <unistd.h>

#include <regex>
#include <set>

#include "compare/compare.h"
#include "io/text.h"
#include "report/html/html_report.h"
#include "report/html/marks.h"
#include "report/html/rows.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<std::string> captures(const std::string& text, const std::string& pattern) {
  const std::regex regex(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), regex, 1), {}};
}

Difference file(const std::string& name, Kind kind, int rows = 1) {
  Difference node{.left_title = name, .right_title = name, .role = Difference::Role::file, .changes = {{.kind = kind}}};
  node.diff = std::string("@@ -1 +1 @@\n");
  for (const char* side : {"-old ", "+new "}) {
    for (int row = 0; row < rows; ++row) node.diff.append(side + name + " " + std::to_string(row) + "\n");
  }
  return node;
}

Difference tree(std::vector<Difference> children) {
  return {.left_title = "a", .right_title = "b", .children = std::move(children), .role = Difference::Role::file};
}

/// Much noise, and after it one real change.
Difference haystack() {
  Difference root = tree({});
  for (int i = 0; i < 60; ++i) root.children.push_back(file("stamp" + std::to_string(i), Kind::build_time, 20));
  root.children.push_back(file("needle", Kind::code, 20));
  return root;
}

class Html : public Sandbox {
 protected:
  std::string page(Difference root, const HtmlOptions& options = {}) {
    Output out(path("page.html"));
    write_html_report(root, explain(root), options, out);
    out.flush();
    return read("page.html");
  }

  /// What a page takes besides its diffs: the style, the script and the summary.
  std::size_t frame_size() { return page(tree({file("f", Kind::code)})).size(); }

  /// A page as Chromium has it once its script has run.
  std::string in_browser(const std::string& fragment, const std::string& name = "page.html") {
    return sh(std::string("HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync ") +
              "--disable-background-networking --disable-component-update --user-data-dir=profile " +
              (geteuid() == 0 ? "--no-sandbox " : "") + "--allow-file-access-from-files --virtual-time-budget=20000 " +
              "--dump-dom \"file://$PWD/" + name + "#" + fragment + "\" 2>/dev/null");
  }

  /// Opens `address` from file://, acts on it as a reader would, and returns what the steps have noted.
  std::vector<std::string> notes_of(const std::string& address, const std::string& steps) {
    write("driver.html", R"(<iframe src=")" + address + R"(" width=1000 height=700></iframe><script>
      const frame = document.querySelector("iframe"), view = () => frame.contentWindow;
      const pause = () => new Promise((done) => setTimeout(done, 300));
      const loaded = () => new Promise((done) => frame.addEventListener("load", done, {once: true}));
      const find = (selector) => view().document.querySelector(selector);
      const press = (key) => view().dispatchEvent(new KeyboardEvent("keydown", {key}));
      const note = (text) => document.body.append(Object.assign(document.createElement("samp"), {textContent: text}));
      const noteAddress = () => note(view().location.hash.replace(/-?[0-9a-f]{8}/, "").replaceAll("&", " "));
      loaded().then(async () => {)" +
                             steps + "});</script>");
    return captures(in_browser("", "driver.html"), "<samp>([^<]*)");
  }

  std::vector<std::string> shown_in_browser(const std::string& fragment) {
    return captures(in_browser(fragment), "<details id=(?![^>]*hidden)[^>]*><summary><b>([^<]*)");
  }
};

TEST(HtmlMarks, MarkWhatChanged) {
  EXPECT_EQ(mark_words("at 1700000123 <x>", "at 1700000456 <x>").left, "at 1700000<del>123</del> &lt;x&gt;");
  EXPECT_EQ(mark_words("one two", "one more two").right, "one <ins>more </ins>two");
  EXPECT_EQ(mark_words("café", "cafè").right, "caf<ins>è</ins>");
  EXPECT_EQ(mark_words("nothing", "alike").left, "nothing");
  EXPECT_EQ(mark_columns("0: 6162 6364", "0: 6162 7064").right, "0: 6162 <ins>70</ins>64");
}

TEST(HtmlRows, PairLinesAndNumberThem) {
  const std::string_view diff = "@@ -4,3 +7,2 @@\n same\n-a\n-b\n\\ No newline at end of file\n+c\n@@ -20 +30 @@\n+d\n";
  std::string html;
  for (const DiffRow& row : side_by_side(diff, 100).first) html += row_html(row, false);
  EXPECT_EQ(html,
            "<tr><th>4<td>same<th>7<td>same</tr>\n"
            "<tr class=change><th>5<td>a<th>8<td>c</tr>\n"
            "<tr class=change><th>6<td>b<small>no newline at end</small><th class=none><td class=none></tr>\n"
            "<tr class=note><td colspan=4>@@ -20 +30 @@</tr>\n"
            "<tr class=change><th class=none><td class=none><th>30<td>d</tr>\n");
  const DiffRows cut = side_by_side(diff, 2);
  EXPECT_EQ(cut.first.size(), 2);
  EXPECT_EQ(cut.count, 5);
}

TEST_F(Html, FiltersWorkUnderThePolicy) {
  Difference locked = file("locked", Kind::build_time);
  locked.note_gap(Gap::Reason::damage, "It is encrypted.");
  Difference folder = tree({file("code", Kind::code), file("stamp", Kind::build_time)});
  folder.left_title = folder.right_title = "lib";
  page(tree({folder, file("date", Kind::build_time), file("host", Kind::build_host), locked}));
  EXPECT_THAT(shown_in_browser("noise=hide"), ElementsAre("a → b", "lib", "code", "locked"));
  EXPECT_THAT(shown_in_browser("cause=timestamp&search=LIB/"), ElementsAre("a → b", "lib", "stamp"));
}

TEST_F(Html, TheAddressAlwaysHoldsThePlaceAndTheFilters) {
  page(tree(
      {file("one", Kind::code), file("stamp", Kind::build_time), file("two", Kind::code), file("three", Kind::code)}));
  EXPECT_THAT(notes_of("page.html", R"(
      find(".causes p a").click(); await pause(); noteAddress();
      press("h"); noteAddress();
      press("n"); noteAddress();
      view().location.reload(); await loaded(); note(find("#quiet").checked);
      press("n"); noteAddress();
      press("p"); press("p"); noteAddress();
      find(".causes details p:last-of-type a").click(); await pause(); noteAddress();
      view().history.back(); await pause(); noteAddress();)"),
              ElementsAre("#one", "#one noise=hide", "#two noise=hide", "true", "#three noise=hide", "#one noise=hide",
                          "#three noise=hide", "#one noise=hide"));
}

TEST_F(Html, ASearchFindsWhatLiesOnAnotherPageAndOldPagesGo) {
  write("out/diffcause-99.html", "of an earlier run");
  Difference root = haystack();
  for (int i = 0; i < 900; ++i) root.children.push_back(file("more" + std::to_string(i), Kind::build_time));
  write_html_folder(root, explain(root), {.max_page_size = frame_size() + 10'000}, path("out"));
  EXPECT_FALSE(exists(path("out/diffcause-99.html")));
  EXPECT_THAT(notes_of("out/index.html#search=more899", R"(
      await pause(); note(find("#elsewhere a").textContent);
      find("#elsewhere a").click(); await loaded(); noteAddress(); note(view().document.activeElement.querySelector("b").textContent);)"),
              ElementsAre("more899", "#more899 search=more899", "more899"));
}

TEST_F(Html, InvisibleCharactersAndOnePixelShow) {
  write("dot.py", R"(import struct, sys, zlib
chunk = lambda kind, data: struct.pack('>I', len(data)) + kind + data + struct.pack('>I', zlib.crc32(kind + data))
rows = bytearray(101 * 100); rows[101 * 70 + 1 + 30] = int(sys.argv[1])
sys.stdout.buffer.write(b'\x89PNG\r\n\x1a\n' + chunk(b'IHDR', struct.pack('>2I5B', 100, 100, 8, 0, 0, 0, 0)) + chunk(b'IDAT', zlib.compress(rows)) + chunk(b'IEND', b''))
)");
  write("a/note", "is_admin = 1\n\nlevel = 2\n");
  write("b/note", "is_\u200badmin = 1\n\nlevel  = 2\n");
  sh("python3 dot.py 0 >a/dot.png; python3 dot.py 1 >b/dot.png; diffcause --html page.html a b || true");
  EXPECT_THAT(read("page.html"), testing::AllOf(HasSubstr("\\u200b"), HasSubstr("class=blank")));
  EXPECT_THAT(
      notes_of("page.html", R"(await pause(); note(find("canvas").parentElement.nextElementSibling.textContent);)"),
      ElementsAre("1 pixel differs, at x 30, y 70"));
}

TEST_F(Html, HostileTextStaysText) {
  const std::string name = "'\"></script></noscript><img src=x onerror=alert(1)><live>\x1b\xff";
  Difference node = file(name, Kind::content);
  node.note_gap(Gap::Reason::damage, name);
  page(tree({node}), {.title = "</title><live>"});
  const std::string dom = in_browser("search=live");
  EXPECT_THAT(dom, HasSubstr(">2 of 2 shown<"));
  EXPECT_THAT(dom, HasSubstr("&lt;live&gt;\\x1b\\xff"));
  EXPECT_THAT(captures(dom, "<(live|img)"), IsEmpty());
}

TEST_F(Html, ThePolicyAllowsOnlyTheUsersSheet) {
  const std::string html = page(tree({file("f", Kind::code)}), {.css_url = "https://example.org/a b;c.css?v=\"1\""});
  EXPECT_THAT(captures(html, "style-src 'sha256-[^']*' ([^;]*);"), ElementsAre("https://example.org/a%20b%3bc.css"));
  EXPECT_THAT(html, HasSubstr("href=\"https://example.org/a b;c.css?v=&quot;1&quot;\""));
}

TEST_F(Html, CausesLinkToTheirPlaces) {
  sh("mkdir a b && echo one >a/note && echo two >b/note && for s in a b; do tar --mtime=@0 -C $s -cf $s.tar note; "
     "done");
  const Difference root = compare_paths(path("a.tar"), path("b.tar"), {});
  const std::string html = page(root);
  const std::vector<std::string> anchors = captures(html, "<a href='#([^']*)'>note</a>");
  ASSERT_EQ(anchors.size(), 1);
  EXPECT_THAT(html, HasSubstr("<details id=" + anchors[0] + " class='node real file' data-causes='content' open>"));
  EXPECT_EQ(page(root), html);
}

TEST_F(Html, AnchorsAreUniqueAndOutlastOtherChanges) {
  const auto anchors = [this](std::vector<Difference> nodes) {
    return captures(page(tree(std::move(nodes))), "<details id=(\\S+)");
  };
  const auto many = anchors({file("x y", Kind::code), file("x-y", Kind::code), file("x-y", Kind::code)});
  EXPECT_EQ(std::set(many.begin(), many.end()).size(), 4);
  EXPECT_EQ(anchors({file("x-y", Kind::content)}).at(1), many.at(2));
}

TEST_F(Html, RealChangesGetTheRoomFirst) {
  for (std::size_t limit = frame_size() + 10'000; limit < 130'000; limit += 9'973) {
    const std::string html = page(haystack(), {.max_page_size = limit});
    EXPECT_LE(html.size(), limit);
    EXPECT_THAT(html, HasSubstr("</ins> needle 19"));
    EXPECT_THAT(html, HasSubstr("Left out by --max-page-size: "));
  }
  EXPECT_THAT(page(haystack(), {.max_report_size = 1}),
              HasSubstr("Left out by --max-report-size: 61 differences, 1 with real changes."));
}

TEST_F(Html, RealChangesShareTheRoom) {
  const std::string html = page(tree({file("first", Kind::code, 128), file("last", Kind::code, 128)}),
                                {.max_page_size = frame_size() + 16'000});
  EXPECT_THAT(html, HasSubstr("</ins> first 23"));
  EXPECT_THAT(html, HasSubstr("</ins> last 23"));
  EXPECT_THAT(html, HasSubstr("Left out by --max-page-size: 64 of 128 rows."));
}

TEST_F(Html, ALargePageDefersItsLaterDiffs) {
  const std::string html = page(tree({file("a", Kind::code), file("b", Kind::code, 30'000)}),
                                {.max_diff_block_lines = 0, .max_page_diff_block_lines = 0});
  ASSERT_THAT(html, HasSubstr("</ins> b 29999"));
  EXPECT_LT(html.rfind("</ins> a 0"), html.find("<noscript>"));
  EXPECT_LT(html.find("<noscript>"), html.rfind("</ins> b 0"));
}

TEST_F(Html, CutsCountTheirRows) {
  const Difference root = tree({file("f", Kind::code, 1500)});
  EXPECT_THAT(page(root), HasSubstr("Left out by --max-page-diff-block-lines: 1372 of 1500 rows."));
  EXPECT_THAT(page(root, {.max_page_diff_block_lines = 0}),
              HasSubstr("Left out by --max-diff-block-lines: 476 of 1500 rows."));
  EXPECT_THAT(page(root, {.max_diff_block_lines = 0, .max_page_diff_block_lines = 0}), Not(HasSubstr("Left out")));
}

TEST_F(Html, ARealChangeAmongCutRowsIsNamed) {
  Difference list = file("list", Kind::echo, 200);
  list.changes = {{Kind::member_time, "first", "mtime", "1", "2"}, {Kind::content, "last", "target", "x", "y"}};
  EXPECT_THAT(captures(page(tree({list})), "rows that are left out:</p><p>(\\w+)"), ElementsAre("last"));
}

TEST_F(Html, AFolderHoldsWhatThePageCannot) {
  write("out/mine.txt", "kept");
  Difference root = haystack();
  write_html_folder(root, explain(root), {.max_page_size = 50'000, .max_page_diff_block_lines = 5}, path("out"));
  EXPECT_EQ(read("out/mine.txt"), "kept");
  EXPECT_LE(read("out/index.html").size(), 50'000);
  const std::string all = sh("cat out/*.html");
  for (const Difference& child : root.children) EXPECT_THAT(all, HasSubstr("</ins> " + child.left_title + " 19"));
  const std::vector<std::string> links = captures(all, "href='?([\\w-]+\\.html#[\\w-]+)");
  EXPECT_THAT(links, Not(IsEmpty()));
  for (const std::string& link : links) {
    const std::vector<std::string_view> parts = split(link, '#');
    EXPECT_THAT(read("out/" + std::string(parts[0])), HasSubstr("<details id=" + std::string(parts[1]) + " "));
  }

  write_html_folder(root, explain(root), {.max_report_size = 130'000, .max_page_size = 50'000}, path("small"));
  EXPECT_LE(sh("cat small/*").size(), 130'000);
  EXPECT_THAT(read("small/index.html"), HasSubstr("Left out by --max-report-size"));
}

TEST_F(Html, ShowsMapsAndImages) {
  Difference node = file("logo", Kind::content);
  node.change_map = {false, true, true, false, true};
  node.images = {"GIF89a\xff", "\x89PNG\r"};
  write("left", node.images[0]);
  const std::string html = page(tree({node}));
  EXPECT_THAT(html, HasSubstr("<path d='M1 0h2v1H1zM4 0h1v1H4z'/>"));
  EXPECT_THAT(html, HasSubstr("'data:image/gif;base64," + sh("base64 -w0 left") + "'"));
  EXPECT_THAT(html, HasSubstr("'data:image/png;base64,iVBORw0='"));
  node.images[0] = "<svg onload=alert(1)>";
  EXPECT_THAT(page(tree({node})), Not(HasSubstr("<img")));
}

TEST_F(Html, IdenticalInputsGiveABarePage) {
  const std::string html = page(tree({}));
  EXPECT_THAT(html, HasSubstr("The inputs are identical."));
  EXPECT_THAT(html, Not(HasSubstr("<script")));
}

}  // namespace
}  // namespace diffcause
