package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.Bundle;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.workload.Encoding;
import io.mwjoin.testbed.workload.OrdersAndPayments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The window join's rate on JSON, beside its rivals. */
record WindowRates(NifiServer nifi, int passes, boolean withBaseline, boolean withFlink) {
    private static final int ORDERS = 500_000;
    private static final int ORDERS_IN_A_FILE = 10_000;

    /** So that each pass's first orders come after the last one's payments. */
    private static final int GAP = 100_000;

    private static final int WARM_UP_PASSES = 3;

    void run(Path folder) throws Exception {
        Map<String, Rig> rigs = new LinkedHashMap<>();
        rigs.put("mwjoin defaults", start(Bundle.CURRENT, Map.of()));
        rigs.put("mwjoin with no lateness", start(Bundle.CURRENT, Map.of("Allowed Lateness", "0 secs")));
        if (withBaseline) {
            rigs.put(
                    "baseline with no lateness",
                    start(Bundle.BASELINE, Map.of("Content Format", "JSON", "Allowed Lateness", "0 secs")));
        }
        if (withFlink) {
            for (String api : List.of("SQL", "DataStream")) {
                rigs.put("Flink " + api, FlinkRig.intervalJoin(api));
            }
        }
        Figures figures = new Figures();
        measure(rigs).forEach((label, rates) -> figures.add(label + ": pairs/s", rates));
        for (Rig rig : rigs.values()) {
            rig.remove();
        }
        figures.write(folder.resolve("window-rates.csv"));
    }

    private Rig start(Bundle bundle, Map<String, String> properties) throws Exception {
        MeasuredFlow flow = new MeasuredFlow(nifi.client(), "window");
        flow.appendWindowJoin(bundle, properties);
        flow.start();
        return flow;
    }

    private Map<String, List<Double>> measure(Map<String, Rig> rigs) throws Exception {
        Map<String, List<Double>> rates = new LinkedHashMap<>();
        List<Map.Entry<String, Rig>> turns = List.copyOf(rigs.entrySet());
        for (int pass = 0; pass < WARM_UP_PASSES + passes; pass++) {
            OrdersAndPayments stream = new OrdersAndPayments(pass * (ORDERS + GAP), ORDERS, Encoding.JSON);
            List<SerializedFlowFile> input = stream.flowFiles(ORDERS_IN_A_FILE);
            for (Map.Entry<String, Rig> turn : pass % 2 == 0 ? turns : turns.reversed()) {
                Rig.Run run = turn.getValue().run(input, stream.pairs(), Duration.ZERO);
                stream.checkPairs(run.output());
                List<Double> own = rates.computeIfAbsent(turn.getKey(), first -> new ArrayList<>());
                if (pass >= WARM_UP_PASSES) {
                    own.add(stream.pairs() * 1e9 / run.nanos().getFirst());
                }
            }
        }
        return rates;
    }
}
