<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dynaferry</groupId>
    <artifactId>dynaferry-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>dynaferry-functions</artifactId>
  <description>The Lambda handlers, and the package that holds them.</description>

  <dependencies>
    <dependency>
      <groupId>dev.dynaferry</groupId>
      <artifactId>dynaferry-aws</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.amazonaws</groupId>
      <artifactId>aws-lambda-java-core</artifactId>
      <version>1.4.0</version>
    </dependency>
    <dependency>
      <groupId>com.amazonaws</groupId>
      <artifactId>aws-lambda-java-events</artifactId>
      <version>3.16.1</version>
    </dependency>
    <dependency>
      <groupId>dev.dynaferry</groupId>
      <artifactId>dynaferry-iceberg</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- Its client checks the JSON that we write for Glue. At 10 MB, it stays out of the package. -->
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>glue</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>apache5-client</artifactId>
        </exclusion>
        <exclusion>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>netty-nio-client</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <!-- Before the package phase, because the later modules' tests synthesize with it. -->
            <id>lambda</id>
            <phase>process-classes</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/assembly/lambda.xml</descriptor>
              </descriptors>
              <finalName>functions</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <recompressZippedFiles>false</recompressZippedFiles>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
