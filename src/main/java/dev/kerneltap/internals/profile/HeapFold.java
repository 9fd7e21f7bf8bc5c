package dev.kerneltap.internals.profile;

import dev.kerneltap.call.Call;
import dev.kerneltap.call.Signature;
import dev.kerneltap.definition.Catalog;
import dev.kerneltap.internals.serving.Observation;
import dev.kerneltap.internals.serving.Periods;
import dev.kerneltap.workload.Matcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Folds the observations of files into a profile, by the same books as the topology. */
public final class HeapFold implements Consumer<Observation> {
    private final Shelf shelf = new HeapShelf();
    private final Periods periods;
    private final int exactCalls;
    private final Map<String, ServerBook> books = new TreeMap<>();

    public HeapFold(Periods periods, int exactCalls) {
        this.periods = periods;
        this.exactCalls = exactCalls;
    }

    @Override
    public void accept(Observation observation) {
        books.computeIfAbsent(observation.server().key(), key -> new ServerBook(shelf, key, periods, exactCalls))
                .add(observation, 0);
    }

    /** The profile of all that was accepted. It can be asked for once. */
    public Profile finish(Catalog catalog, Matcher matcher) {
        List<ServerState> servers = new ArrayList<>();
        List<PeriodCounts> counted = new ArrayList<>();
        Map<String, Kernel> kernels = new HashMap<>();
        ProfileReceiver out = new ProfileReceiver() {
            @Override
            public void call(String server, String id, Signature signature) {
                if (!kernels.containsKey(id)) {
                    Call call = signature.call();
                    kernels.put(id, new Kernel(id, call, matcher.match(call)));
                }
            }

            @Override
            public void period(PeriodCounts counts) {
                counted.add(counts);
            }

            @Override
            public void server(ServerState state) {
                servers.add(state);
            }
        };
        for (ServerBook book : books.values()) {
            book.settle(() -> true, out);
        }
        return Profile.of(servers, counted, kernels, catalog, matcher);
    }
}
