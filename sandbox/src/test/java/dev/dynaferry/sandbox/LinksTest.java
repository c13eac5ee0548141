package dev.dynaferry.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.sandbox.server.Checkout;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every link to a file or a heading of this repository leads somewhere. */
class LinksTest {
  private static final Path ROOT = Checkout.root();
  private static final Path DOCS = ROOT.resolve("docs");
  private static final String BUILT = "(.*[/\\\\])?(target|node_modules|cdk\\.out|\\..+)";
  private static final Pattern CODE_BLOCK = Pattern.compile("(?s)```.*?```");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:)([^)\\s]+)\\)");

  /** A link in a description that a page shows, or a page's path in a comment or a message. */
  private static final Pattern PAGE_IN_SOURCE =
      Pattern.compile("(?:]\\(|docs/)([\\w-]+\\.md(?:#[\\w-]+)?)");

  @Test
  void thePagesLinksResolve() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : files("{*.md,docs/*.md,examples/**.md}")) {
      broken.addAll(brokenLinksOf(page));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void thePagesThatTheSourceNamesExist() throws IOException {
    List<String> links = new ArrayList<>();
    for (Path source :
        files("{*,*/src/main/**,examples/**,npm/**,scripts/*}.{java,js,ts,yaml,yml,toml,sh}")) {
      links.addAll(found(PAGE_IN_SOURCE, Files.readString(source)));
    }
    assertThat(links)
        .isNotEmpty()
        .allSatisfy(
            link -> assertThat(resolves(DOCS.resolve("reports.md"), link)).as(link).isTrue());
  }

  @Test
  void theReadmeLeadsToEveryPage() throws IOException {
    assertThat(found(RELATIVE_LINK, proseOf(ROOT.resolve("README.md"))))
        .containsAll(
            files("docs/*.md").stream().map(page -> "docs/" + page.getFileName()).toList());
  }

  @Test
  void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
    Path page =
        Files.writeString(
            folder.resolve("a.md"),
            """
            ## The `_exact` column, again
            [1](#the-_exact-column-again) [2](a.md) [3](b.md) [4](a.md#comment)
            ```sh
            # comment
            ```
            """);

    assertThat(brokenLinksOf(page)).containsExactly(page + ": b.md", page + ": a.md#comment");
  }

  private static List<String> brokenLinksOf(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (String link : found(RELATIVE_LINK, proseOf(page))) {
      if (!resolves(page, link)) {
        broken.add(page + ": " + link);
      }
    }
    return broken;
  }

  private static boolean resolves(Path from, String link) throws IOException {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? from : from.resolveSibling(parts[0]);
    return Files.exists(target) && (parts.length == 1 || anchorsOf(target).contains(parts[1]));
  }

  /** The anchors that GitHub makes of a page's headings. */
  private static List<String> anchorsOf(Path page) throws IOException {
    return found(HEADING, proseOf(page)).stream()
        .map(
            heading ->
                heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String proseOf(Path page) throws IOException {
    return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
  }

  private static List<String> found(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** The checkout's own files that match a glob, without what builds and runs have left. */
  private static List<Path> files(String glob) throws IOException {
    PathMatcher matcher = ROOT.getFileSystem().getPathMatcher("glob:" + glob);
    List<Path> files = new ArrayList<>();
    Files.walkFileTree(
        ROOT,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            boolean isBuilt = ROOT.relativize(folder).toString().matches(BUILT);
            return isBuilt ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (matcher.matches(ROOT.relativize(file))) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    assertThat(files).as(glob).isNotEmpty();
    return files;
  }
}
