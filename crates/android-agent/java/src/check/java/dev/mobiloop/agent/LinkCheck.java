package dev.mobiloop.agent;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Looks up every framework member that the agent uses, hidden or public, in the framework of each
 * API level. Arguments: the folder of the agent's classes, then {@code LEVEL=JAR} for each level.
 */
public final class LinkCheck {
  /** A method's references, and the levels on which it runs. */
  private record Use(String method, int from, int to, Set<String> members) {}

  private LinkCheck() {}

  public static void main(String[] args) throws IOException {
    List<Use> uses = uses(Path.of(args[0]));
    Map<Integer, String> jars = new TreeMap<>();
    for (String argument : List.of(args).subList(1, args.length)) {
      String[] parts = argument.split("=", 2);
      jars.put(Integer.valueOf(parts[0]), parts[1]);
    }
    Set<String> faults = new TreeSet<>();
    Set<String> members = new TreeSet<>();
    for (Map.Entry<Integer, String> entry : jars.entrySet()) {
      int level = entry.getKey();
      try (ZipFile framework = new ZipFile(entry.getValue())) {
        for (Use use : uses) {
          members.addAll(use.members);
          List<String> missing = new ArrayList<>();
          for (String member : use.members) {
            int dot = member.indexOf('.');
            if (!has(framework, member.substring(0, dot), member.substring(dot + 1))) {
              missing.add(member);
            }
          }
          if (use.from <= level && level <= use.to) {
            missing.forEach(gone -> faults.add("API " + level + " lacks " + gone + " (" + use.method + ")"));
          } else if (missing.isEmpty() && (level == use.from - 1 || level - 1 == use.to)) {
            // This also shows that the check can tell a missing member.
            faults.add(use.method + " is kept from API " + level + ", where it links");
          }
        }
      }
    }
    faults.forEach(System.err::println);
    System.out.println(
        members.size() + " framework members on API levels " + jars.keySet() + ": " + faults.size() + " faults");
    System.exit(faults.isEmpty() && !members.isEmpty() ? 0 : 1);
  }

  private static List<Use> uses(Path folder) throws IOException {
    List<Use> uses = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.class")) {
      for (Path file : files) {
        ClassNode type = parse(Files.readAllBytes(file), 0);
        type.methods.forEach(method -> uses.add(use(type, method)));
      }
    }
    return uses;
  }

  private static Use use(ClassNode type, MethodNode method) {
    Set<String> members = new TreeSet<>();
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call) {
        members.add(call.owner + "." + call.name + call.desc);
      } else if (instruction instanceof FieldInsnNode field) {
        members.add(field.owner + "." + field.name + ":" + field.desc);
      }
    }
    members.removeIf(member -> member.startsWith("java/") || member.startsWith("dev/mobiloop/"));
    Map<Object, Object> api = new TreeMap<>();
    if (method.invisibleAnnotations != null) {
      for (AnnotationNode annotation : method.invisibleAnnotations) {
        for (int index = 0; index < annotation.values.size(); index += 2) {
          api.put(annotation.values.get(index), annotation.values.get(index + 1));
        }
      }
    }
    if (api.get("reflects") instanceof String member) {
      members.add(member);
    }
    int from = (Integer) api.getOrDefault("from", 0);
    int to = (Integer) api.getOrDefault("to", Integer.MAX_VALUE);
    return new Use(type.name + "." + method.name, from, to, members);
  }

  /** Whether the class, or one that it extends, has the member in public. */
  private static boolean has(ZipFile framework, String owner, String member) throws IOException {
    ClassNode type = load(framework, owner);
    if (type == null) {
      return false;
    }
    if (type.methods.stream().anyMatch(m -> isPublic(m.access) && (m.name + m.desc).startsWith(member))
        || type.fields.stream().anyMatch(f -> isPublic(f.access) && member.equals(f.name + ":" + f.desc))) {
      return true;
    }
    return type.superName != null && !member.startsWith("<init>") && has(framework, type.superName, member);
  }

  private static ClassNode load(ZipFile framework, String name) throws IOException {
    ZipEntry entry = framework.getEntry(name + ".class");
    try (InputStream bytes =
        entry != null ? framework.getInputStream(entry) : Object.class.getResourceAsStream("/" + name + ".class")) {
      return bytes == null ? null : parse(bytes.readAllBytes(), ClassReader.SKIP_CODE);
    }
  }

  private static ClassNode parse(byte[] bytes, int options) {
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, options);
    return type;
  }

  private static boolean isPublic(int access) {
    return (access & Opcodes.ACC_PUBLIC) != 0;
  }
}
