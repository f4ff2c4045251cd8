package io.lagdrill.core;

import java.lang.reflect.Constructor;

/**
 * Creates the class that a sink mode or a fault kind names as its implementation. Those enums are
 * in the {@code drill} package, which may not import the packages that implement them.
 */
public final class Implementations {
  private Implementations() {}

  /**
   * Finds a class by its simple name in the package of the interface that it implements.
   *
   * @return its constructor that takes a {@code context}
   */
  public static <T> Constructor<? extends T> find(
      Class<T> type, String simpleName, Class<?> context) {
    try {
      Constructor<? extends T> constructor =
          Class.forName(type.getPackageName() + "." + simpleName)
              .asSubclass(type)
              .getDeclaredConstructor(context);
      constructor.setAccessible(true);
      return constructor;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          simpleName
              + " must be a "
              + type.getName()
              + " whose constructor takes a "
              + context.getSimpleName(),
          e);
    }
  }

  /** Finds the class, and calls its constructor with the context. */
  public static <T> T create(Class<T> type, String simpleName, Object context) {
    try {
      return find(type, simpleName, context.getClass()).newInstance(context);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException thrown
          ? thrown
          : new IllegalStateException("cannot create " + simpleName, e);
    }
  }
}
