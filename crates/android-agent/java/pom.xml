<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names what `cargo xtask` fetches. The pinned compiler and dexer are run from there. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.mobiloop</groupId>
  <artifactId>agent</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>robolectric</artifactId>
      <version>4.16.1</version>
    </dependency>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
    </dependency>
  </dependencies>

  <profiles>
    <!-- For a Maven setup that has no mirror with r8 and androidx.test. -->
    <profile>
      <id>google</id>
      <activation>
        <property>
          <name>env.MAVEN_GOOGLE_REPOSITORY</name>
        </property>
      </activation>
      <repositories>
        <repository>
          <id>google</id>
          <url>${env.MAVEN_GOOGLE_REPOSITORY}</url>
        </repository>
      </repositories>
    </profile>
  </profiles>
</project>
