-- The `row` and `batch` modes add this key, so that the table behaves like a real consumer's.
ALTER TABLE :table ADD PRIMARY KEY (topic, partition, producer, sequence);
