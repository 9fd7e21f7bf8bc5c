package dev.kerneltap.bench;

import com.fasterxml.jackson.core.io.JsonStringEncoder;

/** How a line shipper writes one line as a record. */
enum Form {
    BARE,
    FLUENT_BIT,
    FILEBEAT;

    String record(String path, long offset, String line) {
        return switch (this) {
            case BARE -> line;
            case FLUENT_BIT -> fluentBit(path, offset, line);
            case FILEBEAT -> filebeat(path, offset, line);
        };
    }

    private static String fluentBit(String path, long offset, String line) {
        return "{\"@timestamp\":1777669980." + offset % 1_000_000 + ",\"path\":\"" + path + "\",\"offset\":" + offset
                + ",\"log\":\"" + new String(JsonStringEncoder.getInstance().quoteAsString(line)) + "\"}";
    }

    /** With nested fields, of which most say nothing of the line. */
    private static String filebeat(String path, long offset, String line) {
        return "{\"@timestamp\":\"2026-05-01T21:13:00." + (100 + offset % 900)
                + "Z\",\"@metadata\":{\"beat\":\"filebeat\","
                + "\"type\":\"_doc\",\"version\":\"9.1.0\"},\"log\":{\"offset\":" + offset + ",\"file\":{\"path\":\""
                + path + "\"}},\"message\":\""
                + new String(JsonStringEncoder.getInstance().quoteAsString(line))
                + "\",\"input\":{\"type\":\"filestream\"},\"ecs\":{\"version\":\"8.0.0\"},\"host\":{\"name\":\"node-1\"},"
                + "\"agent\":{\"name\":\"node-1\",\"type\":\"filebeat\",\"version\":\"9.1.0\"}}";
    }
}
