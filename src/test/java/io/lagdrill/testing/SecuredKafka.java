package io.lagdrill.testing;

import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.sandbox.BrokerMain;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * A broker with ACLs, a password on its JMX port, and a listener for each way of logging in. The
 * user {@code drill} may do anything to topics and groups named {@code lagdrill-*} and nothing
 * else; {@code guest} may only log in.
 */
public final class SecuredKafka implements AutoCloseable {
  public static final String PASSWORD = "scram-pw-8231";
  public static final String JMX_PASSWORD = "jmx-pw-4406";

  public final String scram = "127.0.0.1:" + Daemon.freePort();
  public final String mutualTls = "127.0.0.1:" + Daemon.freePort();
  public final String saslPlain = "127.0.0.1:" + Daemon.freePort();
  public final String jmx;

  private final Certificate certificate;
  private final Daemon broker;

  public SecuredKafka(Path dir, Certificate certificate) throws Exception {
    this.certificate = certificate;
    int open = Daemon.freePort();
    int controller = Daemon.freePort();
    int jmxPort = Daemon.freePort();
    jmx = "127.0.0.1:" + jmxPort;
    Files.writeString(
        dir.resolve("server.properties"),
        """
        node.id=1
        process.roles=broker,controller
        log.dirs=data
        listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d,SASL_SSL://%3$s,SSL://%4$s,SASL_PLAINTEXT://%5$s
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@127.0.0.1:%2$d
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        group.initial.rebalance.delay.ms=0
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        super.users=User:ANONYMOUS
        ssl.keystore.location=%6$s
        ssl.keystore.password=%7$s
        ssl.truststore.location=%8$s
        ssl.truststore.type=PEM
        listener.name.ssl.ssl.client.auth=required
        listener.name.sasl_ssl.sasl.enabled.mechanisms=SCRAM-SHA-512
        listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
        listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_guest="%9$s";
        """
            .formatted(
                open,
                controller,
                scram,
                mutualTls,
                saslPlain,
                certificate.store(),
                Certificate.PASSWORD,
                certificate.pem(),
                PASSWORD));
    Files.writeString(dir.resolve("jmx.access"), "monitor readonly\n");
    Files.setPosixFilePermissions(
        Files.writeString(dir.resolve("jmx.password"), "monitor " + JMX_PASSWORD + "\n"),
        PosixFilePermissions.fromString("rw-------"));
    String remote = "-Dcom.sun.management.jmxremote.";
    broker =
        Daemon.start(
            dir,
            open,
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Djava.rmi.server.hostname=127.0.0.1",
            remote + "host=127.0.0.1",
            remote + "port=" + jmxPort,
            remote + "ssl=false",
            remote + "password.file=jmx.password",
            remote + "access.file=jmx.access",
            "-cp",
            System.getProperty("java.class.path"),
            BrokerMain.class.getName(),
            "server.properties",
            "--cluster-id=" + Uuid.randomUuid(),
            "--add-scram=SCRAM-SHA-512=[name=drill,password=" + PASSWORD + "]");
    AccessControlEntry all =
        new AccessControlEntry("User:drill", "*", AclOperation.ALL, AclPermissionType.ALLOW);
    try (Admin admin = KafkaAccess.of(TestServers.PLAIN_KAFKA, "127.0.0.1:" + open).admin()) {
      admin
          .createAcls(
              Stream.of(ResourceType.TOPIC, ResourceType.GROUP)
                  .map(type ->
                      new AclBinding(
                          new ResourcePattern(type, "lagdrill-", PatternType.PREFIXED), all))
                  .toList())
          .all()
          .get();
    }
  }

  /** Settings that trust the broker's certificate. */
  public Map<String, String> tls(String protocol) {
    return new HashMap<>(
        Map.of(
            "security.protocol",
            protocol,
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.location",
            certificate.pem().toString()));
  }

  public Map<String, String> asDrill(String password) {
    Map<String, String> settings = tls("SASL_SSL");
    settings.put("sasl.mechanism", "SCRAM-SHA-512");
    settings.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"drill\""
            + " password=\""
            + password
            + "\";");
    return settings;
  }

  public Map<String, String> asGuest(String password) {
    return Map.of(
        "security.protocol",
        "SASL_PLAINTEXT",
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"guest\""
            + " password=\""
            + password
            + "\";");
  }

  @Override
  public void close() {
    broker.close();
  }
}
