package dev.kerneltap.call;

/** A value with a name: a keyword argument, a default, or an item of a container. */
public record Argument(String name, Value value) {}
