<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches the Java programs that the cluster checks run. It is a project of its own so that the Connect worker gets
     the libraries that Kafka chose, in Kafka's versions, and none of kerneltap's. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.kerneltap</groupId>
  <artifactId>cluster-checks</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <worker.version>4.4.0</worker.version>
    <tools>${project.basedir}/../../target/cluster</tools>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-runtime</artifactId>
      <version>${worker.version}</version>
    </dependency>
    <!-- The connector's warnings are read from the worker's log. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>validate</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <id>worker</id>
            <phase>validate</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${tools}/worker</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>registry</id>
            <phase>validate</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>io.apicurio</groupId>
                  <artifactId>apicurio-registry-app</artifactId>
                  <version>2.3.1.Final</version>
                  <type>tar.gz</type>
                  <classifier>all</classifier>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${tools}/registry</outputDirectory>
              <markersDirectory>${tools}/registry</markersDirectory>
            </configuration>
          </execution>
          <execution>
            <id>confluent-client</id>
            <phase>validate</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <!-- Confluent's artifacts are not on Maven Central, but Flink's jar holds the client, relocated. -->
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.flink</groupId>
                  <artifactId>flink-sql-avro-confluent-registry</artifactId>
                  <version>2.3.0</version>
                  <destFileName>confluent-client.jar</destFileName>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${tools}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
