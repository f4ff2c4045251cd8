-- Added in `row` and `batch` modes, which stand for a real consumer's table.
ALTER TABLE :table ADD PRIMARY KEY (topic, partition, producer, sequence);
