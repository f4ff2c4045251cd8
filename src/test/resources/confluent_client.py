"""Reads and writes a topic with Confluent's own client, which shares no code with lagdrill.

read BOOTSTRAP REGISTRY TOPIC [PROTO_ROOT PROTO_FILE TYPE]
    Prints each message of the topic as one line of JSON.
write BOOTSTRAP REGISTRY TOPIC (AVRO_FILE | PROTO_ROOT PROTO_FILE TYPE)
    Sends each such line of its input. A time in an Avro value is a number.
"""

import base64
import decimal
import functools
import json
import os
import pathlib
import subprocess
import sys
import tempfile

import attrs
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, json_format, message_factory


def compiled(root, file):
    """Compiles a .proto file with protoc, and returns the descriptors of its imports and itself."""
    protoc = os.path.join(os.path.dirname(sys.executable), "protoc")
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run([protoc, "-I", root, "--include_imports", "-o", output.name, file], check=True)
        return descriptor_pb2.FileDescriptorSet.FromString(output.read()).file


def message_class(root, file, name):
    return message_factory.GetMessages(compiled(root, file))[name]


class CompilingClient(SchemaRegistryClient):
    """The client asks for a Protobuf schema as a descriptor, and this registry always gives its text.

    So protoc compiles the registry's text here, as Confluent's registry would have done.
    """

    def get_schema(self, schema_id, subject_name=None, fmt=None, reference_format=None):
        schema = super().get_schema(schema_id)
        return self.as_descriptor(schema) if fmt == "serialized" else schema

    def get_version(self, subject_name, version="latest", deleted=False, fmt=None):
        found = super().get_version(subject_name, version)
        return attrs.evolve(found, schema=self.as_descriptor(found.schema)) if fmt == "serialized" else found

    @functools.cache
    def as_descriptor(self, schema):
        with tempfile.TemporaryDirectory() as root:
            self.save(root, "registered.proto", schema)
            descriptor = compiled(root, "registered.proto")[-1].SerializeToString()
        return attrs.evolve(schema, schema_str=base64.b64encode(descriptor).decode())

    def save(self, root, name, schema):
        file = pathlib.Path(root, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(schema.schema_str, encoding="utf-8")
        for reference in schema.references or []:
            self.save(root, reference.name, self.get_version(reference.subject, reference.version).schema)


def read(bootstrap, registry, topic, schema):
    context = SerializationContext(topic, MessageField.VALUE)
    if schema:
        protobuf = ProtobufDeserializer(message_class(*schema), {}, registry)

        def decode(value):
            return json_format.MessageToDict(protobuf(value, context), preserving_proto_field_name=True)
    else:
        avro = AvroDeserializer(registry)

        def decode(value):
            return avro(value, context)

    consumer = Consumer(
        {"bootstrap.servers": bootstrap, "group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
    )
    unfinished = set(consumer.list_topics(topic).topics[topic].partitions)
    consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in unfinished])
    while unfinished:
        for message in consumer.consume(1000, 0.1):
            if message.error() is None:
                line = {
                    "key": message.key() and message.key().decode("latin-1"),
                    "headers": {name: value.decode() for name, value in message.headers() or [] if name != "ld"},
                    "value": decode(message.value()),
                }
                print(json.dumps(line, default=str))
            elif message.error().code() == KafkaError._PARTITION_EOF:
                unfinished.discard(message.partition())
            else:
                sys.exit(str(message.error()))


def write(bootstrap, registry, topic, schema):
    context = SerializationContext(topic, MessageField.VALUE)
    if len(schema) > 1:
        kind = message_class(*schema)
        protobuf = ProtobufSerializer(kind, registry)

        def encode(value):
            return protobuf(json_format.ParseDict(value, kind()), context)
    else:
        with open(schema[0], encoding="utf-8") as file:
            avro = AvroSerializer(registry, file.read())

        def encode(value):
            return avro(value, context)

    producer = Producer({"bootstrap.servers": bootstrap})
    for line in (json.loads(text, parse_float=decimal.Decimal) for text in sys.stdin):
        producer.produce(topic, encode(line["value"]), line["key"], headers=line["headers"])
    sys.exit(producer.flush(60))


if __name__ == "__main__":
    command, servers, url, name, *files = sys.argv[1:]
    {"read": read, "write": write}[command](servers, CompilingClient({"url": url}), name, files)
