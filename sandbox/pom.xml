<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dynaferry</groupId>
    <artifactId>dynaferry-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>dynaferry-sandbox</artifactId>
  <description>Local AWS, the demo, the simulation, benchmarks and end-to-end tests.</description>

  <dependencies>
    <dependency>
      <groupId>dev.dynaferry</groupId>
      <artifactId>dynaferry-functions</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.dynaferry</groupId>
      <artifactId>dynaferry-constructs</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.dynaferry</groupId>
      <artifactId>dynaferry-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.elasticmq</groupId>
      <artifactId>elasticmq-rest-sqs_2.13</artifactId>
      <version>1.7.1</version>
    </dependency>
    <dependency>
      <groupId>org.gaul</groupId>
      <artifactId>s3proxy</artifactId>
      <version>4.1.0</version>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
