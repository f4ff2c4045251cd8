# Messages of 100KB to 2MB, where the fetch limits decide how fast a group drains.
#
#   lagdrill sweep large-messages.yaml \
#     --vary groups.archive.consumer.max.partition.fetch.bytes=131072,1048576,10485760
#
# The further the brokers are from the consumers, the more a large fetch gains.
name: large-messages

workload:
  rate: 25MB/s
  sizes: {100KB: 90%, 500KB: 9%, 2MB: 1%}
  compressibility: 1.5
  producer: {compression.type: lz4}
  topics:
    documents:
      partitions: 6
      config: {max.message.bytes: 4194304}   # Kafka's default takes about 1MB

groups:
  archive:
    consumers: 3
    consumer: {max.partition.fetch.bytes: 10485760, fetch.max.bytes: 52428800}
    sink: {mode: batch, batch: 20, payload: digest}   # checksums only, so Kafka sets the pace

phases:
  - backlog: {until: 8k}
  - recovery: {budget: 2m, cold: auto}
