# For `lagdrill safe-rate`: how fast may orders drain before checkout waits? About two minutes.
#
# Each order holds the lock on a best-selling product for a moment, and checkout needs that lock too.
# `lagdrill run` on this file drains at full speed, and fails.
name: safe-rate

sandbox: {checkpoint_timeout: 30s}        # so that the search's last hold sees a checkpoint

workload:
  rate: 200/s                             # normal traffic
  topics:
    orders:
      partitions: 6
      template: '{"id": "{{uuid}}", "total": {{number 5.00..400.00}}}'

groups:
  orders:
    consumers: 6
    sink:
      mode: sql
      batch: 10
      setup: |
        CREATE TABLE stock (sku integer PRIMARY KEY, reserved bigint, sold bigint);
        INSERT INTO stock VALUES (1, 0, 0);
        CREATE TABLE orders (id uuid PRIMARY KEY, total numeric);
        CREATE FUNCTION reserve() RETURNS trigger LANGUAGE plpgsql AS
          'BEGIN UPDATE stock SET reserved = reserved + 1 WHERE sku = 1; PERFORM pg_sleep(0.001); RETURN NEW; END';
        CREATE TRIGGER reserve BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION reserve();
      statement: INSERT INTO orders VALUES (:id, :total)

canaries:
  checkout:
    sql: UPDATE stock SET sold = sold + 1 WHERE sku = 1
    rate: 20/s
    limit: 100ms                          # the 99th percentile that its owners accept
  tail: {kafka: {size: 1KB}, rate: 20/s, limit: 250ms}

phases:
  - warmup: {for: 10s}
  - backlog: {rate: 20k/s, until: 50k}    # the search tops it up at this rate if it runs out
  - recovery: {rate: 100%, budget: 5m}    # the search takes this phase's place
