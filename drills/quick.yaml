# A small drill to start from: warm up, fall 200k messages behind, recover.
name: quick

# Left out, Kafka and Postgres are the sandbox's. For your own servers:
# kafka:
#   bootstrap: ${KAFKA_BOOTSTRAP}
#   properties_file: client.properties    # TLS and SASL, as Kafka's own tools take them
# postgres:
#   url: ${POSTGRES_URL}

workload:
  rate: 2k/s                              # normal traffic; `lagdrill sample` measures yours
  sizes: {500B: 90%, 5KB: 10%}            # by message count
  producer: {compression.type: lz4}
  topics:
    orders: {partitions: 6}

groups:
  billing:
    consumers: 3
    sink: {mode: batch, batch: 200}       # row, batch, copy, sql or none

phases:
  - warmup: {for: 5s}
  - backlog: {rate: 20k/s, until: 200k}   # the consumers are paused meanwhile
  - recovery: {budget: 2m, cold: auto}    # the drill fails if catching up takes longer

expect:
  - breaker.opens == 0
  - rebalances == 0
