<?xml version="1.0" encoding="UTF-8"?>
<!-- The Lambda package: our classes at the root, and the runtime dependencies in lib/. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>lambda</id>
  <formats>
    <format>zip</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>.</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <outputFileNameMapping>${artifact.groupId}.${artifact.artifactId}${dashClassifier?}.jar</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
      <scope>runtime</scope>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </dependencySet>
  </dependencySets>
</assembly>
