package dev.mobiloop.agent;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The API levels on which a method may be called. The link check holds it to those alone. */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
@interface Api {
  int from() default 0;

  int to() default Integer.MAX_VALUE;

  /** A member that the method reaches by reflection, as {@code owner.name(descriptor)} or its start. */
  String reflects() default "";
}
