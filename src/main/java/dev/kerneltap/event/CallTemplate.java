package dev.kerneltap.event;

/** All that the events of equal calls share, encoded once. It fits only the encoder that made it. */
public final class CallTemplate {
    private final EventTopic topic;
    final byte[] framing;
    final byte[] afterOrigin;

    CallTemplate(EventTopic topic, byte[] framing, byte[] afterOrigin) {
        this.topic = topic;
        this.framing = framing;
        this.afterOrigin = afterOrigin;
    }

    /** {@link EventTopic#MATCHED} or {@link EventTopic#RAW}. */
    public EventTopic topic() {
        return topic;
    }

    /** The bytes that this template holds, for sizing a cache of them. */
    public int size() {
        return afterOrigin.length;
    }
}
