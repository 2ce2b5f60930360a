import java.lang.annotation.*;
import java.util.List;

@Sample.Note(names = {"a", "é"}, type = int.class, policy = RetentionPolicy.CLASS)
public sealed class Sample<T> permits Sample.Inner {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Note {
    String[] names() default {};
    Class<?> type();
    RetentionPolicy policy();
  }

  record Pair(long left, @Deprecated List<String> right) {}

  final class Inner extends Sample<String> {}

  static final double RATIO = SIDE.5;

  synchronized long run(@Deprecated int n, List<T> items) throws Exception {
    Runnable lambda = () -> items.add(null);
    try {
      switch (n) { case 1, 2, 3 -> n += 1000; default -> lambda.run(); }
      switch (n) { case 1, 900 -> items.toString(); default -> n = new int[n][2].length; }
    } catch (RuntimeException error) {
      return ("failed " + error + 1.5f).length();
    }
    return n * SIDE0000000000L;
  }
}
