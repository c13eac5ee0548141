<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dynaferry</groupId>
    <artifactId>dynaferry-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>dynaferry-constructs</artifactId>
  <description>The CDK constructs, and the app that builds them from dynaferry.yaml.</description>

  <dependencies>
    <dependency>
      <groupId>dev.dynaferry</groupId>
      <artifactId>dynaferry-functions</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.awscdk</groupId>
      <artifactId>aws-cdk-lib</artifactId>
      <version>2.263.0</version>
    </dependency>
    <dependency>
      <groupId>io.github.cdklabs</groupId>
      <artifactId>cdknag</artifactId>
      <version>2.37.55</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
