package dev.kerneltap.ship;

/**
 * A log of which a shipper has no position, although it may have been sent before.
 *
 * @param size of its file so far
 * @param justBegun whether the file has appeared while the shipper was following, and holds only its first lines
 */
record NewLog(String key, long size, boolean justBegun) {}
