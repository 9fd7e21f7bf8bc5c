<?xml version="1.0" encoding="UTF-8"?>
<!-- A folder for a Connect worker's plugin.path. The worker supplies Kafka's own classes and SLF4J. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>connector</id>
  <formats>
    <format>zip</format>
  </formats>
  <files>
    <file>
      <source>${project.build.directory}/kerneltap-connector.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>LICENSE</source>
    </file>
    <file>
      <source>examples/connect/sink.json</source>
      <outputDirectory>etc</outputDirectory>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.apache.avro:avro</include>
        <include>com.fasterxml.jackson.core:*</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
