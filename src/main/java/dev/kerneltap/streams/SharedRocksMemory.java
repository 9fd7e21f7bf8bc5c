package dev.kerneltap.streams;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/**
 * Makes all of a process's stores share one budget, where RocksDB would take about 100 MiB for each store and
 * partition. It is public only because Kafka Streams instantiates it by name.
 */
public final class SharedRocksMemory implements RocksDBConfigSetter {
    private static final long TOTAL_BYTES = 96L << 20;
    /** The part of the total that memtables may take. */
    private static final long WRITE_BUFFER_BYTES = 64L << 20;

    private static final long ARENA_BYTES = 64 << 10;

    private static final Cache CACHE = new LRUCache(TOTAL_BYTES, -1, false, 0.1);
    private static final WriteBufferManager WRITE_BUFFERS = new WriteBufferManager(WRITE_BUFFER_BYTES, CACHE);

    @Override
    public void setConfig(String storeName, Options options, Map<String, Object> configs) {
        BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
        table.setBlockCache(CACHE);
        table.setCacheIndexAndFilterBlocks(true);
        table.setCacheIndexAndFilterBlocksWithHighPriority(true);
        options.setTableFormatConfig(table);
        options.setWriteBufferManager(WRITE_BUFFERS);
        // By default a memtable takes 2 MiB at its first write, and fifty stores then flush each other without end.
        options.setArenaBlockSize(ARENA_BYTES);
        // A new shape looks up keys that are in no store. The filter takes 64 KiB, and spares a search of the memtable.
        options.setMemtablePrefixBloomSizeRatio((double) ARENA_BYTES / options.writeBufferSize());
        options.setMemtableWholeKeyFiltering(true);
        options.setCompressionType(CompressionType.LZ4_COMPRESSION);
    }

    @Override
    public void close(String storeName, Options options) {
        // The cache and the write buffers outlive any one store.
    }
}
