# docker build --tag REGISTRY/lagdrill:TAG .
FROM maven:3.10.3-eclipse-temurin-25 AS build
WORKDIR /src
COPY pom.xml ./
COPY .mvn .mvn
COPY drills drills
COPY sql sql
COPY src/main src/main
RUN mvn -B -q -Dquick -DskipTests -Dmaven.test.skip package

FROM eclipse-temurin:25.0.3_9-jre-noble
RUN groupadd --gid 10001 lagdrill \
    && useradd --uid 10001 --gid 10001 --home-dir /runs --create-home lagdrill \
    && ln -s /opt/lagdrill/lagdrill /usr/local/bin/lagdrill
# With no sources beside it, the launcher runs the jar as it is.
COPY lagdrill /opt/lagdrill/lagdrill
COPY --from=build /src/target/lagdrill.jar /opt/lagdrill/target/lagdrill.jar
ENV LAGDRILL_JAVA_OPTS=-XX:MaxRAMPercentage=70
USER 10001:10001
WORKDIR /runs
ENTRYPOINT ["lagdrill"]
CMD ["--help"]
