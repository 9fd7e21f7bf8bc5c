#!/usr/bin/env python3
"""Print the most frequent workloads of a capture. Needs the packages confluent-kafka and fastavro.

With a registry:  top_workloads.py localhost:9092 --schema-registry http://localhost:8081
With none:        kerneltap tail workloads.unique --print-schema > unique.avsc
                  top_workloads.py localhost:9092 --schema unique.avsc
"""

import argparse
import functools
import io
import json
import sys
import urllib.request

import fastavro
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition


def decoder(options):
    @functools.cache
    def schema_for(header):
        if header[0] == 0 and options.schema_registry:
            url = f"{options.schema_registry}/schemas/ids/{int.from_bytes(header[1:], 'big')}"
            with urllib.request.urlopen(url, timeout=10) as response:
                return fastavro.parse_schema(json.loads(json.load(response)["schema"]))
        if header[0] != 0 and options.schema:
            schema = json.load(options.schema)
            canonical = fastavro.schema.to_parsing_canonical_form(schema)
            if fastavro.schema.fingerprint(canonical, "CRC-64-AVRO") == header[2:].hex():
                return fastavro.parse_schema(schema)
        sys.exit("error: give the --schema-registry or the --schema that the values were written with")

    def decode(value):
        # Confluent's wire format is 00 and a schema id. Single-object encoding is C3 01 and a fingerprint.
        length = 5 if value[0] == 0 else 10
        return fastavro.schemaless_reader(io.BytesIO(value[length:]), schema_for(value[:length]))

    return decode


def latest_values(brokers, topic):
    """Each key's last value in a compacted topic."""
    consumer = Consumer({
        "bootstrap.servers": brokers,
        "group.id": "top-workloads",
        "enable.auto.commit": False,
        "enable.partition.eof": True,
        # kerneltap writes in transactions, and an aborted one holds counts that never were.
        "isolation.level": "read_committed",
    })
    unread = set(consumer.list_topics(timeout=10).topics[topic].partitions)
    consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in unread])
    values = {}
    while unread:
        message = consumer.poll(30)
        if message is None:
            sys.exit("error: the broker stopped answering")
        elif message.error() and message.error().code() == KafkaError._PARTITION_EOF:
            unread.discard(message.partition())
        elif message.error():
            raise KafkaException(message.error())
        elif message.value() is None:
            # A tombstone: this workload's calls now match another definition.
            values.pop(message.key(), None)
        else:
            values[message.key()] = message.value()
    consumer.close()
    return values.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("brokers")
    parser.add_argument("--topic", default="kerneltap.workloads.unique")
    parser.add_argument("--top", type=int, default=20)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--schema-registry")
    source.add_argument("--schema", type=argparse.FileType())
    options = parser.parse_args()

    events = map(decoder(options), latest_values(options.brokers, options.topic))
    for event in sorted(events, key=lambda event: (-event["count"], event["uuid"]))[: options.top]:
        axes = {axis["name"]: axis["size"] for axis in event["workload"]["axes"]}
        print(json.dumps({"calls": event["count"], "name": event["workload"]["name"], "axes": axes}))


if __name__ == "__main__":
    main()
