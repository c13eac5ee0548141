<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dynaferry</groupId>
    <artifactId>dynaferry-parent</artifactId>
    <version>0.3.0</version>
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

  <build>
    <resources>
      <resource>
        <directory>../functions/target</directory>
        <targetPath>dev/dynaferry/infra</targetPath>
        <includes>
          <include>functions.zip</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <!-- The jars that npm/pack.js puts in dynaferry-cdk. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- What cdk.json runs: the app, as soon as it is compiled. -->
      <id>synth</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>process-classes</phase>
                <goals>
                  <goal>java</goal>
                </goals>
                <configuration>
                  <mainClass>dev.dynaferry.infra.DynaferryApp</mainClass>
                  <cleanupDaemonThreads>false</cleanupDaemonThreads>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
